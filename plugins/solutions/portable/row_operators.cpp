// rmsnorm, softmax and rope: a block for each row.
#include "params/transformer.hpp"
#include "rows.hpp"
#include "solutions.hpp"
#include "tiling.hpp"

namespace assay::portable {
namespace {

class ByRows : public Kernels {
 public:
  static Value accept(const Job& job) {
    const Tensor& x = job.tensor("x");
    require_type(job, x.dtype);
    return RowBlock::knobs(job, side(x.strides[0], "a row") * dtype_bytes(x.dtype) / 32);
  }
};

class RmsNorm : public ByRows {
 public:
  RmsNorm(const Job& job, const Value& knobs) {
    const RmsNormParams shape(job.params());
    const RowBlock block(knobs, shape.dtype, shape.columns);
    add(job, block.source("rmsnorm"), shape.rows, block.threads,
        {job.tensor("x"), job.tensor("weight"), job.tensor("y"),
         static_cast<uint32_t>(shape.columns / block.lanes),
         real_argument(computed_in(shape.dtype), shape.epsilon)});
  }
};

class Softmax : public ByRows {
 public:
  Softmax(const Job& job, const Value& knobs) {
    const RowParams shape(job.params());
    const RowBlock block(knobs, shape.dtype, shape.columns);
    add(job, block.source("softmax"), shape.rows, block.threads,
        {job.tensor("x"), job.tensor("y"), static_cast<uint32_t>(shape.columns / block.lanes)});
  }
};

class Rope : public ByRows {
 public:
  Rope(const Job& job, const Value& knobs) {
    const RopeParams shape(job.params());
    const RowBlock block(knobs, shape.dtype, shape.pairs());
    add(job,
        block.source("rope",
                     {{"HEAD_DIM", shape.head_dim}, {"ADJACENT", int{shape.pairs_adjacent}}}),
        shape.tokens, block.threads,
        {job.tensor("x"), job.tensor("positions"), job.tensor("cos"), job.tensor("sin"),
         job.tensor("y"), side(shape.heads, "heads")});
  }
};

}  // namespace

void add_row_operators(Plugin& plugin) {
  offer<RmsNorm>(plugin, "rmsnorm", "Vector loads, and a block for each row");
  offer<Softmax>(plugin, "softmax", "Vector loads, and a block for each row");
  offer<Rope>(plugin, "rope", "Vector loads, and a block for each token");
}

}  // namespace assay::portable
