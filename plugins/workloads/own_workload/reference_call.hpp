// Calls the user's reference, and checks its answer before any kernel is compared with it.
#pragma once

#include <chrono>
#include <map>

#include "user_function.hpp"

namespace assay::own {

/// The outputs, by their places among the tensors.
using Answer = std::map<size_t, WideTensor>;

/// It is given each input, and its place among the tensors, before the reference is.
using InputChange = std::function<void(size_t, WideTensor&)>;

/// A call on inputs that the user did not choose. It runs in a child process, and its answers must
/// fit their types.
struct Trial {
  std::chrono::seconds limit;
  InputChange change;  ///< May be empty.
};

/// Throws Failed if the reference is at fault, as no kernel is to blame. `trial` may be null.
Answer call_reference(const ProblemSpec& spec, const Evidence& evidence, const Trial* trial);

}  // namespace assay::own
