#include "attention.hpp"

#include <cmath>
#include <limits>

#include "params/attention.hpp"

namespace assay::cudnn {
namespace {

class AttentionSteps {
 public:
  Graph graph;

  Operand multiply(const Operand& left, const Operand& right, const Operand& product) {
    Descriptor how(CUDNN_BACKEND_MATMUL_DESCRIPTOR);
    how.set(CUDNN_ATTR_MATMUL_COMP_TYPE, CUDNN_DATA_FLOAT).finish();
    graph.operations.push_back(Descriptor(CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR)
                                   .set(CUDNN_ATTR_OPERATION_MATMUL_ADESC, left.descriptor)
                                   .set(CUDNN_ATTR_OPERATION_MATMUL_BDESC, right.descriptor)
                                   .set(CUDNN_ATTR_OPERATION_MATMUL_CDESC, product.descriptor)
                                   .set(CUDNN_ATTR_OPERATION_MATMUL_DESC, how)
                                   .finish());
    return product;
  }

  /// The result has the first input's sizes. `axis` is for an index.
  Operand map(cudnnPointwiseMode_t mode, const std::vector<Operand>& inputs,
              cudnnDataType_t type = CUDNN_DATA_FLOAT, int64_t axis = 0) {
    const bool narrow = type == CUDNN_DATA_HALF || type == CUDNN_DATA_BFLOAT16;
    Descriptor how(CUDNN_BACKEND_POINTWISE_DESCRIPTOR);
    how.set(CUDNN_ATTR_POINTWISE_MODE, mode)
        .set(CUDNN_ATTR_POINTWISE_MATH_PREC, narrow ? CUDNN_DATA_FLOAT : type);
    if (mode == CUDNN_POINTWISE_GEN_INDEX) how.set(CUDNN_ATTR_POINTWISE_AXIS, axis);

    constexpr std::array slots{CUDNN_ATTR_OPERATION_POINTWISE_XDESC,
                               CUDNN_ATTR_OPERATION_POINTWISE_BDESC,
                               CUDNN_ATTR_OPERATION_POINTWISE_TDESC};
    Operand result = graph.passing(inputs.front().sizes, type);
    Descriptor operation(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
    operation.set(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, how.finish())
        .set(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, result.descriptor);
    for (size_t at = 0; at < inputs.size(); ++at)
      operation.set(slots.at(at), inputs[at].descriptor);
    graph.operations.push_back(operation.finish());
    return result;
  }

  Operand reduce_rows(cudnnReduceTensorOp_t mode, const Operand& input) {
    Descriptor how(CUDNN_BACKEND_REDUCTION_DESCRIPTOR);
    how.set(CUDNN_ATTR_REDUCTION_OPERATOR, mode)
        .set(CUDNN_ATTR_REDUCTION_COMP_TYPE, CUDNN_DATA_FLOAT);
    Operand result = graph.passing({input.sizes[0], input.sizes[1], input.sizes[2], 1});
    graph.operations.push_back(Descriptor(CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR)
                                   .set(CUDNN_ATTR_OPERATION_REDUCTION_XDESC, input.descriptor)
                                   .set(CUDNN_ATTR_OPERATION_REDUCTION_YDESC, result.descriptor)
                                   .set(CUDNN_ATTR_OPERATION_REDUCTION_DESC, how.finish())
                                   .finish());
    return result;
  }

  /// Query i keeps key j if i + keys - queries >= j.
  Operand mask_the_future(const Operand& scores) {
    const auto queries = static_cast<int32_t>(scores.sizes[2]);
    const auto keys = static_cast<int32_t>(scores.sizes[3]);
    Operand last_seen = map(CUDNN_POINTWISE_GEN_INDEX, {scores}, CUDNN_DATA_INT32, 2);
    if (keys != queries) {
      last_seen = map(CUDNN_POINTWISE_ADD, {last_seen, graph.scalar(keys)}, CUDNN_DATA_INT32);
      last_seen = map(CUDNN_POINTWISE_SUB, {last_seen, graph.scalar(queries)}, CUDNN_DATA_INT32);
    }
    const Operand key = map(CUDNN_POINTWISE_GEN_INDEX, {scores}, CUDNN_DATA_INT32, 3);
    const Operand seen = map(CUDNN_POINTWISE_CMP_GE, {last_seen, key}, CUDNN_DATA_BOOLEAN);
    const Operand hidden = graph.scalar(std::numeric_limits<float>::lowest());
    return map(CUDNN_POINTWISE_BINARY_SELECT, {scores, hidden, seen});
  }

  Operand softmax(const Operand& scores, cudnnDataType_t type) {
    const Operand largest = reduce_rows(CUDNN_REDUCE_TENSOR_MAX, scores);
    const Operand powers = map(CUDNN_POINTWISE_EXP, {map(CUDNN_POINTWISE_SUB, {scores, largest})});
    const Operand sum = reduce_rows(CUDNN_REDUCE_TENSOR_ADD, powers);
    // Only training reads this log-sum-exp, but the pattern has it.
    map(CUDNN_POINTWISE_ADD, {largest, map(CUDNN_POINTWISE_LOG, {sum})});
    return map(CUDNN_POINTWISE_DIV, {powers, sum}, type);
  }
};

}  // namespace

Graph attention(const Value& params, const std::vector<Tensor>& tensors) {
  const AttentionParams shape(params);
  const assay_dtype dtype = shape.dtype;
  if (dtype_bytes(dtype) != 2) throw Unsupported("cuDNN's attention is for f16 and bf16 only");
  if (shape.head_dim % 8 != 0) {
    throw Unsupported("cuDNN's attention needs a head_dim that is a multiple of 8");
  }
  if (std::max(shape.seq, shape.kv_seq) > INT32_MAX) {
    throw Unsupported("cuDNN's attention takes sequences up to 2^31 - 1");
  }
  AttentionSteps steps;
  Graph& graph = steps.graph;
  constexpr std::array heads_second{0, 2, 1, 3};
  const Operand q = graph.stored(tensors.at(0), heads_second);
  const Operand k_transposed = graph.stored(tensors.at(1), {0, 2, 3, 1});
  const Operand v = graph.stored(tensors.at(2), heads_second);
  const Operand o = graph.stored(tensors.at(3), heads_second);
  const Operand scale =
      graph.scalar(static_cast<float>(1 / std::sqrt(static_cast<double>(shape.head_dim))));

  Operand scores = graph.passing({q.sizes[0], q.sizes[1], q.sizes[2], k_transposed.sizes[3]});
  scores = steps.map(CUDNN_POINTWISE_MUL, {steps.multiply(q, k_transposed, scores), scale});
  // A single query sees every key, masked or not.
  if (shape.causal && q.sizes[2] > 1) scores = steps.mask_the_future(scores);
  steps.multiply(steps.softmax(scores, type_of(dtype)), v, o);
  return graph;
}

}  // namespace assay::cudnn
