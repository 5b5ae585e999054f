// rmsnorm, softmax, swiglu and rope: a run of rows for each thread.
#include "kernels/cpu/row_operators.hpp"

#include <assay/solution.hpp>

#include "stores.hpp"

namespace assay::tuned {
namespace {

cpu::RowOperands operands_of(const Job& job, cpu::RowOperator op, bool streaming) {
  const Tensor& y = job.tensor("y");
  cpu::RowOperands operands{.x = job.address(job.tensors().front().name),
                            .factor = job.address(op == cpu::RowOperator::swiglu ? "up" : "weight"),
                            .y = job.address("y"),
                            .columns = y.strides[0],
                            .streaming = streaming};
  if (op == cpu::RowOperator::rmsnorm) operands.epsilon = RmsNormParams(job.params()).epsilon;
  if (op == cpu::RowOperator::rope) {
    const RopeParams rope(job.params());
    operands.positions = job.address<int32_t>("positions");
    operands.cos = job.address("cos");
    operands.sin = job.address("sin");
    operands.head_dim = rope.head_dim;
    operands.pairs_adjacent = rope.pairs_adjacent;
  }
  return operands;
}

class ByRows : public Operation {
 public:
  static Value accept(const Job& job, cpu::RowOperator /*op*/) {
    return Value::Map{{"isa", isa_choices()}, {"stores", store_choices(job)}};
  }

  ByRows(const Job& job, const Value& knobs, cpu::RowOperator op)
      : threads_(job), operands_(operands_of(job, op, chose_streaming(knobs))) {
    const Tensor& y = job.tensor("y");
    kernel_ = cpu::row_kernel(chosen_isa(knobs), y.dtype, op);
    rows_ = y.sizes[0];
    const uint64_t worth = std::min<uint64_t>(dense_bytes(y) / (16 << 10), rows_);
    count_ = static_cast<uint32_t>(std::clamp<uint64_t>(worth, 1, threads_.count()));
    scratch_bytes_ = cpu::row_scratch_bytes(operands_, y.dtype, op);
    if (scratch_bytes_ > 0) {
      scratch_ = static_cast<std::byte*>(job.native(job.workspace(count_ * scratch_bytes_)));
    }
    details.set("threads_used", count_);
  }

  void enqueue() override {
    threads_.run(count_, [this](uint32_t thread) {
      kernel_(operands_, cpu::share_of(rows_, 1, count_, thread),
              scratch_ + thread * scratch_bytes_);
    });
  }

 private:
  Threads threads_;
  cpu::RowOperands operands_;
  cpu::RowKernel kernel_ = nullptr;
  size_t rows_ = 0;
  uint32_t count_ = 0;
  std::byte* scratch_ = nullptr;
  size_t scratch_bytes_ = 0;
};

}  // namespace

void add_row_operators(Plugin& plugin) {
  for (const auto& [workload, op] : {std::pair{"rmsnorm", cpu::RowOperator::rmsnorm},
                                     {"softmax", cpu::RowOperator::softmax},
                                     {"swiglu", cpu::RowOperator::swiglu},
                                     {"rope", cpu::RowOperator::rope}}) {
    plugin.add(ASSAY_SOLUTION, make_solution<ByRows>({.name = "tuned",
                                                      .help = "SIMD, in one pass through memory",
                                                      .workload = workload,
                                                      .backend = "cpu"},
                                                     op));
  }
}

}  // namespace assay::tuned
