// The four floating types that tensors are stored in, and the two that kernels compute in.
#pragma once

#include <type_traits>

#include <assay/dtype.hpp>

namespace assay::cpu {

template <class Stored>
using Computed = std::conditional_t<std::is_same_v<Stored, double>, double, float>;

/// Calls `body` with a value of the C++ type that stores `dtype`.
template <class Body>
decltype(auto) with_floating_type(assay_dtype dtype, Body&& body) {
  switch (dtype) {
    case ASSAY_F32: return body(float{});
    case ASSAY_F64: return body(double{});
    case ASSAY_F16: return body(Float16{});
    case ASSAY_BF16: return body(BFloat16{});
    default: throw Unsupported("the cpu kernels take f32, f64, f16 and bf16");
  }
}

}  // namespace assay::cpu
