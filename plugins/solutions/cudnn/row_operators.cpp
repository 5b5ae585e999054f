#include "row_operators.hpp"

#include "params/transformer.hpp"

namespace assay::cudnn {

/// cuDNN normalises over the axes along which the weight has more than one element.
Graph rmsnorm(const Value& params, const std::vector<Tensor>& tensors) {
  const RmsNormParams shape(params);
  if (shape.dtype == ASSAY_F64) throw Unsupported("cuDNN's rmsnorm has no f64");
  if (shape.columns == 1) throw Unsupported("cuDNN's rmsnorm needs two columns or more");
  const auto rows = static_cast<int64_t>(shape.rows);
  const auto columns = static_cast<int64_t>(shape.columns);
  Graph graph;
  const Operand x = graph.reshaped(tensors.at(0), {rows, columns, 1, 1});
  const Operand weight = graph.reshaped(tensors.at(1), {1, columns, 1, 1});
  const Operand y = graph.reshaped(tensors.at(2), {rows, columns, 1, 1});
  const Operand epsilon = graph.scalar(static_cast<float>(shape.epsilon));
  graph.operations.push_back(
      Descriptor(CUDNN_BACKEND_OPERATION_NORM_FORWARD_DESCRIPTOR)
          .set(CUDNN_ATTR_OPERATION_NORM_FWD_MODE, CUDNN_RMS_NORM)
          .set(CUDNN_ATTR_OPERATION_NORM_FWD_PHASE, CUDNN_NORM_FWD_INFERENCE)
          .set(CUDNN_ATTR_OPERATION_NORM_FWD_XDESC, x.descriptor)
          .set(CUDNN_ATTR_OPERATION_NORM_FWD_SCALE_DESC, weight.descriptor)
          .set(CUDNN_ATTR_OPERATION_NORM_FWD_EPSILON_DESC, epsilon.descriptor)
          .set(CUDNN_ATTR_OPERATION_NORM_FWD_YDESC, y.descriptor)
          .finish());
  return graph;
}

Graph swiglu(const Value& params, const std::vector<Tensor>& tensors) {
  const RowParams shape(params);
  if (dtype_bytes(shape.dtype) != 2) throw Unsupported("cuDNN's swiglu is for f16 and bf16 only");
  const std::vector sizes{int64_t{1}, static_cast<int64_t>(shape.rows),
                          static_cast<int64_t>(shape.columns)};
  Graph graph;
  const Operand gate = graph.reshaped(tensors.at(0), sizes);
  const Operand up = graph.reshaped(tensors.at(1), sizes);
  const Operand silu = graph.passing(sizes);
  graph.add_pointwise(CUDNN_POINTWISE_SWISH_FWD, {gate}, silu);
  graph.add_pointwise(CUDNN_POINTWISE_MUL, {silu, up}, graph.reshaped(tensors.at(2), sizes));
  return graph;
}

}  // namespace assay::cudnn
