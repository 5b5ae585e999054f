#include "kernels/cpu/gemm.hpp"

#include "knobs.hpp"
#include "planned.hpp"

namespace assay::tuned {
namespace {

cpu::Shape gemm_shape(const Job& job) {
  const auto size = [&](const char* name) { return job.params()[name].count(); };
  return {size("batch"), size("m"), size("n"), size("k")};
}

assay_dtype sum_dtype(const Job& job) {
  const bool wide = job.params()["acc_dtype"].text() == "f64" || job.tensor("a").dtype == ASSAY_F64;
  return wide ? ASSAY_F64 : ASSAY_F32;
}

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

cpu::Activation activation_named(const std::string& name) {
  if (name == "none") return cpu::Activation::none;
  if (name == "relu") return cpu::Activation::relu;
  if (name == "gelu") return cpu::Activation::gelu;
  throw Unsupported("tuned has no activation " + name);
}

std::unique_ptr<cpu::PlannedKernel> plan_gemm(const Job& job, const Value& knobs) {
  const Value& params = job.params();
  const cpu::Gemm gemm{
      .shape = gemm_shape(job),
      .sum_dtype = sum_dtype(job),
      .a = matrix(job, "a", params["trans_a"].flag()),
      .b = matrix(job, "b", params["trans_b"].flag()),
      .epilogue = {.d = matrix(job, "d"),
                   .c = matrix(job, "c"),
                   .bias = matrix(job, "bias"),
                   .factor = matrix(job, "factor", params["factor_dim"].text() == "m"),
                   .alpha = params["alpha"].real(),
                   .beta = params["beta"].real(),
                   .activation = activation_named(params["activation"].text())},
      .batch_steps = {batch_step(job, "a"), batch_step(job, "b"), batch_step(job, "c"),
                      batch_step(job, "d")}};
  return cpu::plan_gemm(gemm, chosen_isa(knobs), chosen_blocking(knobs), knobs["pack_a"].flag(),
                        Threads(job).count());
}

class Gemm : public Planned {
 public:
  static Value accept(const Job& job) {
    const size_t room = l2_room_bytes(job) / dtype_bytes(sum_dtype(job));
    const cpu::Shape shape = gemm_shape(job);
    constexpr size_t kc = 256;
    return Value::Map{{"isa", isa_choices()},
                      {"kc", block_choices(job, kc, shape.k)},
                      {"mc", block_choices(job, 2048, shape.m)},
                      {"nc", block_choices(job, room / kc, shape.n)},
                      {"pack_a", choices(false, {true})}};
  }

  Gemm(const Job& job, const Value& knobs) : Planned(job, plan_gemm(job, knobs)) {
    details.set("tile", register_tile(gemm_shape(job), chosen_isa(knobs), sum_dtype(job)));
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
