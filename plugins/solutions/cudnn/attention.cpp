#include "attention.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <optional>

#include "params/attention.hpp"

namespace assay::cudnn {
namespace {

class AttentionSteps {
 public:
  Graph graph;

  /// Each sequence's own numbers of queries and keys. Pages need them too.
  struct Lengths {
    Operand queries;
    Operand keys;
  };
  std::optional<Lengths> lengths;

  /// `keys_axis` is the attribute for the size of the product that runs along the keys.
  Operand multiply(const Operand& left, const Operand& right, const Operand& product,
                   Descriptor::Name keys_axis) {
    Descriptor how(CUDNN_BACKEND_MATMUL_DESCRIPTOR);
    how.set(CUDNN_ATTR_MATMUL_COMP_TYPE, CUDNN_DATA_FLOAT).finish();
    Descriptor operation(CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR);
    operation.set(CUDNN_ATTR_OPERATION_MATMUL_ADESC, left.descriptor)
        .set(CUDNN_ATTR_OPERATION_MATMUL_BDESC, right.descriptor)
        .set(CUDNN_ATTR_OPERATION_MATMUL_CDESC, product.descriptor)
        .set(CUDNN_ATTR_OPERATION_MATMUL_DESC, how);
    if (lengths) {
      operation.set(CUDNN_ATTR_OPERATION_MATMUL_GEMM_M_OVERRIDE_DESC, lengths->queries.descriptor)
          .set(keys_axis, lengths->keys.descriptor);
    }
    graph.operations.push_back(operation.finish());
    return product;
  }

  /// Every sequence's keys or values, as if they lay in order. Keys are wanted `transposed`.
  Operand load_pages([[maybe_unused]] const Tensor& pages, [[maybe_unused]] const Operand& table,
                     [[maybe_unused]] bool transposed) {
#if CUDNN_VERSION >= 90500
    if (lengths && api().cudnnGetVersion() >= 90500) {
      const Operand container = graph.stored(pages, {0, 2, 1, 3});
      const int64_t heads = container.sizes[1];
      const int64_t keys = table.sizes[2] * container.sizes[2];
      const int64_t width = container.sizes[3];
      std::vector<int64_t> sizes{table.sizes[0], heads, keys, width};
      std::vector<int64_t> strides{heads * keys * width, keys * width, width, 1};
      if (transposed) {
        std::swap(sizes[2], sizes[3]);
        std::swap(strides[2], strides[3]);
      }
      Operand loaded = graph.passing(sizes, type_of(pages.dtype), strides);
      graph.operations.push_back(
          Descriptor(CUDNN_BACKEND_OPERATION_PAGED_CACHE_LOAD_DESCRIPTOR)
              .set(CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_CONTAINER_DESC, container.descriptor)
              .set(CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_PAGE_TABLE_DESC, table.descriptor)
              .set(CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_SEQUENCE_DESC, lengths->keys.descriptor)
              .set(CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_YDESC, loaded.descriptor)
              .finish());
      return loaded;
    }
#endif
    throw Unsupported("a paged cache needs cuDNN 9.5 or later");
  }

  /// The result has the first input's sizes. `axis` is for an index.
  Operand map(cudnnPointwiseMode_t mode, const std::vector<Operand>& inputs,
              cudnnDataType_t type = CUDNN_DATA_FLOAT, int64_t axis = 0) {
    const bool narrow = type == CUDNN_DATA_HALF || type == CUDNN_DATA_BFLOAT16;
    Operand result = graph.passing(inputs.front().sizes, type);
    graph.add_pointwise(mode, inputs, result, narrow ? CUDNN_DATA_FLOAT : type, axis);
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

  Operand mask_the_padding(const Operand& scores) {
    if (!lengths) return scores;
    const Operand query = map(CUDNN_POINTWISE_GEN_INDEX, {scores}, CUDNN_DATA_INT32, 2);
    const Operand key = map(CUDNN_POINTWISE_GEN_INDEX, {scores}, CUDNN_DATA_INT32, 3);
    const Operand is_query =
        map(CUDNN_POINTWISE_CMP_LT, {query, lengths->queries}, CUDNN_DATA_BOOLEAN);
    const Operand is_key = map(CUDNN_POINTWISE_CMP_LT, {key, lengths->keys}, CUDNN_DATA_BOOLEAN);
    const Operand seen = map(CUDNN_POINTWISE_LOGICAL_AND, {is_query, is_key}, CUDNN_DATA_BOOLEAN);
    const Operand hidden = graph.scalar(std::numeric_limits<float>::lowest());
    return map(CUDNN_POINTWISE_BINARY_SELECT, {scores, hidden, seen});
  }

  /// Query i keeps key j if i + keys - queries >= j.
  Operand mask_the_future(const Operand& scores) {
    const auto queries = static_cast<int32_t>(scores.sizes[2]);
    const auto keys = static_cast<int32_t>(scores.sizes[3]);
    Operand last_seen = map(CUDNN_POINTWISE_GEN_INDEX, {scores}, CUDNN_DATA_INT32, 2);
    if (lengths || keys != queries) {
      const Lengths own = lengths ? *lengths : Lengths{graph.scalar(queries), graph.scalar(keys)};
      last_seen = map(CUDNN_POINTWISE_ADD, {last_seen, own.keys}, CUDNN_DATA_INT32);
      last_seen = map(CUDNN_POINTWISE_SUB, {last_seen, own.queries}, CUDNN_DATA_INT32);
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
  if (shape.is_paged() && !std::has_single_bit(shape.page_size)) {
    throw Unsupported("cuDNN's attention needs a page_size that is a power of two");
  }
  AttentionSteps steps;
  Graph& graph = steps.graph;
  const auto batch = static_cast<int64_t>(shape.batch);
  if (!shape.is_dense()) {
    steps.lengths = {graph.constant(batch, static_cast<int32_t>(shape.seq)),
                     shape.is_uneven()
                         ? graph.reshaped(tensors.at(tensors.size() - 2), {batch, 1, 1, 1})
                         : graph.constant(batch, static_cast<int32_t>(shape.kv_seq))};
  }
  constexpr std::array heads_second{0, 2, 1, 3};
  const auto cache = [&](const Tensor& tensor, bool transposed) {
    if (!shape.is_paged())
      return graph.stored(tensor, transposed ? std::array{0, 2, 3, 1} : heads_second);
    const auto pages = static_cast<int64_t>(shape.pages_per_sequence());
    return steps.load_pages(tensor, graph.reshaped(tensors.at(3), {batch, 1, pages, 1}),
                            transposed);
  };
  const Operand q = graph.stored(tensors.at(0), heads_second);
  const Operand k_transposed = cache(tensors.at(1), true);
  const Operand o = graph.stored(tensors.back(), heads_second);
  const Operand scale =
      graph.scalar(static_cast<float>(1 / std::sqrt(static_cast<double>(shape.head_dim))));

  Operand scores = graph.passing({q.sizes[0], q.sizes[1], q.sizes[2], k_transposed.sizes[3]});
  steps.multiply(q, k_transposed, scores, CUDNN_ATTR_OPERATION_MATMUL_GEMM_N_OVERRIDE_DESC);
  scores = steps.mask_the_padding(steps.map(CUDNN_POINTWISE_MUL, {scores, scale}));
  // A single query sees every key, masked or not.
  if (shape.causal && q.sizes[2] > 1) scores = steps.mask_the_future(scores);
  const Operand weights = steps.softmax(scores, type_of(dtype));
  steps.multiply(weights, cache(tensors.at(2), false), o,
                 CUDNN_ATTR_OPERATION_MATMUL_GEMM_K_OVERRIDE_DESC);
  return graph;
}

}  // namespace assay::cudnn
