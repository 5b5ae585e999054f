// A cuDNN graph as it is put together: its operations, and what execution must be given.
#pragma once

#include <array>
#include <bit>
#include <map>
#include <string>
#include <vector>

#include <assay/tensor.hpp>

#include "descriptor.hpp"

namespace assay::cudnn {

cudnnDataType_t type_of(assay_dtype dtype);

struct Operand {
  Descriptor descriptor;
  std::vector<int64_t> sizes;
};

/// Every operand's address is a multiple of this.
constexpr int64_t alignment_bytes = 16;

struct alignas(alignment_bytes) Scalar {
  uint32_t bits;
};

class Graph {
 public:
  std::vector<Descriptor> operations;
  std::map<int64_t, std::string> tensors;             ///< The problem's names, by the graph's ids.
  std::map<int64_t, Scalar> scalars;                  ///< cuDNN reads these from the host.
  std::map<int64_t, std::vector<int32_t>> constants;  ///< And these from the device.
  bool channels_last = false;                         ///< Whether its tensors are NHWC.

  /// cuDNN fixes the order in which it lists an operand's axes, and learns the layout from their
  /// strides. `axes` has, for each of its four, ours.
  Operand stored(const Tensor& tensor, std::array<int, 4> axes);

  /// A dense tensor with other sizes.
  Operand reshaped(const Tensor& tensor, const std::vector<int64_t>& sizes);

  /// `count` × 1 × 1 × 1 copies of a number.
  Operand constant(int64_t count, int32_t number);

  template <class Number>
  Operand scalar(Number number) {
    const cudnnDataType_t type = std::is_integral_v<Number> ? CUDNN_DATA_INT32 : CUDNN_DATA_FLOAT;
    const std::vector<int64_t> ones(4, 1);
    scalars[next_id_] = {std::bit_cast<uint32_t>(number)};
    return {begin(type, ones, ones).set(CUDNN_ATTR_TENSOR_IS_BY_VALUE, true).finish(), ones};
  }

  /// A result that passes from one operation to another, and is never in memory.
  Operand passing(const std::vector<int64_t>& sizes, cudnnDataType_t type = CUDNN_DATA_FLOAT,
                  const std::vector<int64_t>& strides = {});

  /// `axis` is for an index.
  void add_pointwise(cudnnPointwiseMode_t mode, const std::vector<Operand>& inputs,
                     const Operand& result, cudnnDataType_t arithmetic = CUDNN_DATA_FLOAT,
                     int64_t axis = 0);

 private:
  Descriptor begin(cudnnDataType_t type, const std::vector<int64_t>& sizes,
                   const std::vector<int64_t>& strides);

  int64_t next_id_ = 1;
};

}  // namespace assay::cudnn
