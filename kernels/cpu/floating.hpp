// The type that kernels compute in, for each type that tensors are stored in.
#pragma once

#include <type_traits>

#include <assay/dtype.hpp>

namespace assay::cpu {

template <class Stored>
using Computed = std::conditional_t<std::is_same_v<Stored, double>, double, float>;

}  // namespace assay::cpu
