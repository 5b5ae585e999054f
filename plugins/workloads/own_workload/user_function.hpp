// Calling a workload's reference, check or generator, and blaming it for its own faults.
#pragma once

#include <functional>

#include "native_code/module.hpp"
#include "problem_spec.hpp"
#include "wide_tensor.hpp"

namespace assay::own {

/// It is compiled when it is first needed with these `flags`, and stays loaded. Throws as Module.
const native::Module& load_function(const UserFunction& function, const Words& flags = {});

/// `names` are what its scalars may use, and `address_of` gives the tensor that an argument names.
native::BoundCall bind_function(const native::Module& module, const UserFunction& function,
                                const Value& names,
                                const std::function<void*(const std::string&)>& address_of);

/// In this process. It may change the rounding mode, or throw.
void call_function(const UserFunction& function, const native::BoundCall& bound);

/// Throws Failed, as no kernel is at fault. `fault` follows the function's name.
[[noreturn]] void blame(const UserFunction& function, const std::string& fault);

/// Blames the function unless it set every element of this floating-point tensor to a number.
void require_no_nan(const UserFunction& function, const Tensor& tensor, const WideTensor& written);

/// Throws Failed unless the host can hold this many `copies` of the function's tensors as doubles.
void require_memory(const UserFunction& function, const ProblemSpec& spec, double copies);

}  // namespace assay::own
