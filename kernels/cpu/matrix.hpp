// A view of a matrix whose type is known only at run time.
#pragma once

#include <cstddef>

#include <assay/dtype.hpp>

namespace assay::cpu {

/// Steps are in elements, and one of them is 1. Without `data` it is absent.
struct Matrix {
  std::byte* data = nullptr;
  assay_dtype dtype = ASSAY_F32;
  size_t row_step = 0;
  size_t column_step = 1;

  explicit operator bool() const { return data != nullptr; }

  Matrix skip(size_t elements) const {
    if (data == nullptr) return *this;
    return {data + elements * dtype_bytes(dtype), dtype, row_step, column_step};
  }
  /// The part below and to the right of an element.
  Matrix from(size_t row, size_t column) const {
    return skip(row * row_step + column * column_step);
  }
  Matrix transposed() const { return {data, dtype, column_step, row_step}; }

  template <class Stored>
  Stored* as() const {
    return reinterpret_cast<Stored*>(data);
  }
};

template <class Real>
inline constexpr assay_dtype dtype_of = sizeof(Real) == sizeof(double) ? ASSAY_F64 : ASSAY_F32;

}  // namespace assay::cpu
