// Calling a workload's reference, check or generator, and blaming it for its own faults.
#pragma once

#include <functional>

#include "problem_spec.hpp"
#include "wide_tensor.hpp"

namespace assay::own {

/// It is compiled or imported when it is first needed with these `flags`, and stays loaded. Throws
/// Failed, or Unavailable with no compiler.
void load_function(const UserFunction& function, const Words& flags = {});

/// Returns what a check in C returned. One in Python throws Wrong instead.
using BoundFunction = std::function<int64_t()>;

struct Arguments {
  const ProblemSpec& spec;
  Value names;                                          ///< What its scalars may use.
  std::function<void*(const std::string&)> address_of;  ///< Of a tensor, by its name in `args`.
  std::optional<uint32_t> seed{};                       ///< For the language's own random numbers.
};
BoundFunction bind_function(const UserFunction& function, const Arguments& arguments,
                            const Words& flags = {});

/// In this process. It may change the rounding mode, or throw.
void call_function(const UserFunction& function, const BoundFunction& bound);

/// Throws Failed, as no kernel is at fault. `fault` follows the function's name.
[[noreturn]] void blame(const UserFunction& function, const std::string& fault);

/// Blames the function unless it set every element of this floating-point tensor to a number.
void require_no_nan(const UserFunction& function, const Tensor& tensor, const WideTensor& written);

/// Throws Failed unless the host can hold this many `copies` of the function's tensors as doubles.
void require_memory(const UserFunction& function, const ProblemSpec& spec, double copies);

}  // namespace assay::own
