// The parameters of a program's kernels. A driver tells them only of a program that it has built
// from source, so they are kept as text beside the binary.
#pragma once

#include <string>
#include <vector>

#include "api.hpp"

namespace assay::opencl {

/// A line for each kernel, "KERNEL,NAME TYPE,NAME TYPE*,NAME __local".
std::string signatures_of(cl_program program);

/// Both are empty if the driver did not tell.
struct Signature {
  std::vector<bool> is_local;  ///< For each parameter, whether it is a __local pointer.
  Value parameters;            ///< The others, as compiler.h describes them.
};

Signature signature_in(const std::string& signatures, const std::string& entry);

}  // namespace assay::opencl
