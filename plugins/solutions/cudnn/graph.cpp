#include "graph.hpp"

namespace assay::cudnn {

cudnnDataType_t type_of(assay_dtype dtype) {
  switch (dtype) {
    case ASSAY_F32: return CUDNN_DATA_FLOAT;
    case ASSAY_F64: return CUDNN_DATA_DOUBLE;
    case ASSAY_F16: return CUDNN_DATA_HALF;
    case ASSAY_BF16: return CUDNN_DATA_BFLOAT16;
    default: throw Unsupported("cuDNN does not compute in " + dtype_name(dtype));
  }
}

Operand Graph::stored(const Tensor& tensor, std::array<int, 4> axes) {
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
  for (const int axis : axes) {
    sizes.push_back(static_cast<int64_t>(tensor.sizes[axis]));
    strides.push_back(static_cast<int64_t>(tensor.strides[axis]));
  }
  tensors[next_id_] = tensor.name;
  return {begin(type_of(tensor.dtype), sizes, strides).finish(), sizes};
}

Operand Graph::passing(const std::vector<int64_t>& sizes, cudnnDataType_t type) {
  const std::vector<int64_t> strides{sizes[1] * sizes[2] * sizes[3], sizes[2] * sizes[3], sizes[3],
                                     1};
  return {begin(type, sizes, strides).set(CUDNN_ATTR_TENSOR_IS_VIRTUAL, true).finish(), sizes};
}

Descriptor Graph::begin(cudnnDataType_t type, const std::vector<int64_t>& sizes,
                        const std::vector<int64_t>& strides) {
  return Descriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, next_id_++)
      .set(CUDNN_ATTR_TENSOR_DATA_TYPE, type)
      .set(CUDNN_ATTR_TENSOR_DIMENSIONS, sizes)
      .set(CUDNN_ATTR_TENSOR_STRIDES, strides)
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, alignment_bytes);
}

}  // namespace assay::cudnn
