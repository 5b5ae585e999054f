// Describing tensors, with arithmetic that cannot overflow unseen.
#pragma once

#include <initializer_list>

#include <assay/dtype.hpp>
#include <assay/error.hpp>
#include <assay/tensor.h>

namespace assay {

using Tensor = assay_tensor;

/// A product of sizes. Throws Invalid past 2^63.
ASSAY_OUT_OF_LINE uint64_t product(std::initializer_list<uint64_t> factors) {
  int64_t total = 1;
  for (const uint64_t factor : factors) {
    if (__builtin_mul_overflow(total, factor, &total)) {
      throw Invalid("the sizes multiply to more than 2^63; make them smaller");
    }
  }
  return static_cast<uint64_t>(total);
}

constexpr uint64_t ceil_div(uint64_t value, uint64_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}
constexpr uint64_t round_up(uint64_t value, uint64_t step) { return ceil_div(value, step) * step; }

/// A row-major tensor on the device. Rows lie `row_stride` elements apart, or else back to back.
ASSAY_OUT_OF_LINE Tensor make_tensor(const char* name, uint32_t role, assay_dtype dtype,
                                     std::initializer_list<uint64_t> sizes,
                                     uint64_t row_stride = 0) {
  Tensor tensor{};
  tensor.size = sizeof tensor;
  tensor.name = name;
  tensor.dtype = dtype;
  tensor.role = role;
  tensor.rank = sizes.size();
  if (tensor.rank > ASSAY_MAX_RANK) throw Invalid("a tensor has at most 8 dimensions");
  uint64_t stride = 1;
  for (uint64_t axis = tensor.rank; axis-- > 0;) {
    tensor.sizes[axis] = sizes.begin()[axis];
    tensor.strides[axis] = stride;
    const bool padded = axis + 1 == tensor.rank && row_stride != 0;
    stride = padded ? row_stride : product({stride, tensor.sizes[axis]});
  }
  product({stride, dtype_bytes(dtype)});
  return tensor;
}

inline uint64_t element_count(const Tensor& tensor) {
  uint64_t count = 1;
  for (uint64_t axis = 0; axis < tensor.rank; ++axis) count *= tensor.sizes[axis];
  return count;
}

/// Its elements' bytes, without padding. For the traffic of 4 bits, pass `packed_tensor`'s.
inline uint64_t dense_bytes(const Tensor& tensor) {
  return element_count(tensor) * dtype_bytes(tensor.dtype);
}

/// The bytes from its first element to the end of its last, with padding.
inline uint64_t extent_bytes(const Tensor& tensor) {
  uint64_t last = 0;
  for (uint64_t axis = 0; axis < tensor.rank; ++axis) {
    last += (tensor.sizes[axis] - 1) * tensor.strides[axis];
  }
  return (last + 1) * dtype_bytes(tensor.dtype);
}

/// A workload's tensor as a solution gets it, and as it lies in memory. Throws Invalid if the rows
/// of a 4-bit tensor are not whole bytes.
ASSAY_OUT_OF_LINE Tensor packed_tensor(const Tensor& tensor) {
  Tensor pairs = tensor;
  pairs.dtype = packed_type(tensor.dtype);
  if (pairs.dtype == tensor.dtype) return pairs;
  bool is_even = tensor.rank > 0;
  for (uint64_t axis = 0; axis < tensor.rank; ++axis) {
    uint64_t& count = axis + 1 == tensor.rank ? pairs.sizes[axis] : pairs.strides[axis];
    is_even = is_even && count % 2 == 0;
    count /= 2;
  }
  if (is_even) return pairs;
  throw Invalid(std::string(tensor.name).append(" holds two values in a byte; make its rows even"));
}

/// Such as "d[3, 17]", for an index in row-major order; or "b[3, 16:18]" for a packed pair.
ASSAY_OUT_OF_LINE std::string element_name(const Tensor& tensor, uint64_t index) {
  std::string indices;
  for (uint64_t axis = tensor.rank; axis-- > 0;) {
    const uint64_t at = index % tensor.sizes[axis];
    const bool is_pair = axis + 1 == tensor.rank && unpacked_type(tensor.dtype) != tensor.dtype;
    if (is_pair) indices.append(":").append(std::to_string(2 * at + 2));
    indices.insert(0, (axis > 0 ? ", " : "") + std::to_string(is_pair ? 2 * at : at));
    index /= tensor.sizes[axis];
  }
  return tensor.name + ("[" + indices + "]");
}

}  // namespace assay
