#include "kernels/cpu/gemm.hpp"

#include "knobs.hpp"
#include "planned.hpp"

namespace assay::tuned {
namespace {

cpu::Shape shape_of(const GemmParams& gemm) { return {gemm.batch, gemm.m, gemm.n, gemm.k}; }

cpu::Matrix matrix(const Job& job, const char* name, bool transposed = false) {
  const Tensor* tensor = job.find(name);
  if (tensor == nullptr) return {};
  const size_t row_step = tensor->rank > 1 ? tensor->strides[tensor->rank - 2] : 0;
  const cpu::Matrix stored{job.address<std::byte>(name), tensor->dtype, row_step};
  return transposed ? stored.transposed() : stored;
}

size_t batch_step(const Job& job, const char* name) {
  const Tensor* tensor = job.find(name);
  return tensor != nullptr && tensor->rank == 3 ? tensor->strides[0] : 0;
}

std::unique_ptr<cpu::PlannedKernel> plan_gemm(const Job& job, const Value& knobs) {
  const GemmParams params(job.params());
  const cpu::Gemm gemm{
      .shape = shape_of(params),
      .sum_dtype = params.acc_dtype,
      .a = matrix(job, "a", params.trans_a),
      .b = matrix(job, "b", params.trans_b),
      .epilogue = {.d = matrix(job, "d"),
                   .c = matrix(job, "c"),
                   .bias = matrix(job, "bias"),
                   .factor = matrix(job, "factor", params.factor_dim == FactorDim::m),
                   .alpha = params.alpha,
                   .beta = params.beta,
                   .activation = params.activation},
      .batch_steps = {batch_step(job, "a"), batch_step(job, "b"), batch_step(job, "c"),
                      batch_step(job, "d")}};
  return cpu::plan_gemm(gemm, chosen_isa(knobs), chosen_blocking(knobs), knobs["pack_a"].flag(),
                        Threads(job).count());
}

class Gemm : public Planned {
 public:
  static Value accept(const Job& job) {
    const GemmParams gemm(job.params());
    const size_t room = l2_room(job, gemm.acc_dtype);
    constexpr size_t kc = 256;
    return Value::Map{{"isa", isa_choices()},
                      {"kc", block_choices(job, kc, gemm.k)},
                      {"mc", block_choices(job, 2048, gemm.m)},
                      {"nc", block_choices(job, room / kc, gemm.n)},
                      {"pack_a", knob_values(false, {true})}};
  }

  Gemm(const Job& job, const Value& knobs) : Planned(job, plan_gemm(job, knobs)) {
    const GemmParams gemm(job.params());
    details.set("tile", register_tile(shape_of(gemm), chosen_isa(knobs), gemm.acc_dtype));
  }
};

}  // namespace

void add_gemm(Plugin& plugin) {
  add_solution<Gemm>(plugin, {.name = "tuned",
                              .help = "Packed panels and a register tile for each instruction set",
                              .workload = "gemm",
                              .backend = "cpu"});
}

}  // namespace assay::tuned
