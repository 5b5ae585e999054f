#include "graph.hpp"

namespace assay::cudnn {
namespace {

std::vector<int64_t> dense_strides(const std::vector<int64_t>& sizes) {
  std::vector<int64_t> strides(sizes.size(), 1);
  for (size_t axis = sizes.size() - 1; axis > 0; --axis)
    strides[axis - 1] = strides[axis] * sizes[axis];
  return strides;
}

}  // namespace

cudnnDataType_t type_of(assay_dtype dtype) {
  switch (dtype) {
    case ASSAY_F32: return CUDNN_DATA_FLOAT;
    case ASSAY_F64: return CUDNN_DATA_DOUBLE;
    case ASSAY_F16: return CUDNN_DATA_HALF;
    case ASSAY_BF16: return CUDNN_DATA_BFLOAT16;
    case ASSAY_I32: return CUDNN_DATA_INT32;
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

Operand Graph::reshaped(const Tensor& tensor, const std::vector<int64_t>& sizes) {
  tensors[next_id_] = tensor.name;
  return {begin(type_of(tensor.dtype), sizes, dense_strides(sizes)).finish(), sizes};
}

Operand Graph::constant(int64_t count, int32_t number) {
  const std::vector<int64_t> sizes{count, 1, 1, 1};
  constants[next_id_].assign(count, number);
  return {begin(CUDNN_DATA_INT32, sizes, dense_strides(sizes)).finish(), sizes};
}

Operand Graph::passing(const std::vector<int64_t>& sizes, cudnnDataType_t type,
                       const std::vector<int64_t>& strides) {
  Descriptor tensor = begin(type, sizes, strides.empty() ? dense_strides(sizes) : strides);
  return {tensor.set(CUDNN_ATTR_TENSOR_IS_VIRTUAL, true).finish(), sizes};
}

void Graph::add_pointwise(cudnnPointwiseMode_t mode, const std::vector<Operand>& inputs,
                          const Operand& result, cudnnDataType_t arithmetic, int64_t axis) {
  Descriptor how(CUDNN_BACKEND_POINTWISE_DESCRIPTOR);
  how.set(CUDNN_ATTR_POINTWISE_MODE, mode).set(CUDNN_ATTR_POINTWISE_MATH_PREC, arithmetic);
  if (mode == CUDNN_POINTWISE_GEN_INDEX) how.set(CUDNN_ATTR_POINTWISE_AXIS, axis);
  if (mode == CUDNN_POINTWISE_SWISH_FWD) how.set(CUDNN_ATTR_POINTWISE_SWISH_BETA, 1.0);

  constexpr std::array slots{CUDNN_ATTR_OPERATION_POINTWISE_XDESC,
                             CUDNN_ATTR_OPERATION_POINTWISE_BDESC,
                             CUDNN_ATTR_OPERATION_POINTWISE_TDESC};
  Descriptor operation(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
  operation.set(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, how.finish())
      .set(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, result.descriptor);
  for (size_t at = 0; at < inputs.size(); ++at) operation.set(slots.at(at), inputs[at].descriptor);
  operations.push_back(operation.finish());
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
