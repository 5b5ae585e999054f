// gemm and grouped_gemm.
#include "kernels/cpu/gemm.hpp"

#include "knobs.hpp"
#include "params/grouped_gemm.hpp"
#include "planned.hpp"

namespace assay::tuned {
namespace {

cpu::Matrix matrix(const Job& job, const char* name, bool transposed = false) {
  const Tensor* tensor = job.find(name);
  if (tensor == nullptr) return {};
  const size_t row_step = tensor->rank > 1 ? tensor->strides[tensor->rank - 2] : 0;
  // While a job is being accepted, its tensors have no memory.
  const cpu::Matrix stored{tensor->buffer != nullptr ? job.address<std::byte>(name) : nullptr,
                           tensor->dtype, row_step};
  return transposed ? stored.transposed() : stored;
}

size_t batch_step(const Job& job, const char* name) {
  const Tensor* tensor = job.find(name);
  return tensor != nullptr && tensor->rank == 3 ? tensor->strides[0] : 0;
}

cpu::Operand operand(const cpu::Matrix& lines, const cpu::Matrix& stored, const Scales& scales) {
  if (!scales) return {lines};
  return {lines,
          {stored.data, scales.dtype, scales.line_stride()},
          scales.per_line > 1 ? scales.block : 0};
}

/// What both workloads have.
cpu::Gemm product(const Job& job, const cpu::Shape& shape, const Quantisation& types,
                  assay_dtype acc_dtype, bool trans_a, bool trans_b) {
  const cpu::Operand a =
      operand(matrix(job, "a", trans_a), matrix(job, "a_scales"), types.a_scales);
  const cpu::Operand b =
      operand(matrix(job, "b", !trans_b), matrix(job, "b_scales"), types.b_scales);
  return {.shape = shape,
          .sum_dtype = a.block != 0 || b.block != 0 ? ASSAY_F32 : acc_dtype,
          .a = a,
          .b = b,
          .epilogue = {.d = matrix(job, "d")},
          .batch_steps = {batch_step(job, "a"), batch_step(job, "b"), batch_step(job, "c"),
                          batch_step(job, "d"), types.a_scales.matrix_stride(),
                          types.b_scales.matrix_stride()}};
}

cpu::Gemm gemm_of(const Job& job) {
  const QuantisedGemmParams params(job.params());
  cpu::Gemm gemm = product(job, {params.batch, params.m, params.n, params.k}, params,
                           params.acc_dtype, params.trans_a, params.trans_b);
  gemm.epilogue = {.d = matrix(job, "d"),
                   .c = matrix(job, "c"),
                   .bias = matrix(job, "bias"),
                   .factor = matrix(job, "factor", params.factor_dim == FactorDim::m),
                   .alpha = params.alpha,
                   .beta = params.beta,
                   .activation = params.activation};
  return gemm;
}

cpu::Gemm grouped_gemm_of(const Job& job) {
  const GroupedGemmParams params(job.params());
  cpu::Gemm gemm = product(job, {params.groups, params.m, params.n, params.k}, params,
                           params.acc_dtype, false, params.trans_b);
  gemm.batch_steps.a_scales = 0;
  return gemm;
}

Value gemm_choices(const Job& job, const cpu::Gemm& gemm, bool is_grouped) {
  const Value isas = isa_choices(cpu::units_for(gemm));
  const cpu::Arithmetic best =
      chosen_arithmetic(Value::Map{{"isa", isas.list().front()}}, cpu::units_for(gemm));
  const auto [batch, m, n, k] = gemm.shape;
  const size_t room = l2_room(job, gemm.sum_dtype == ASSAY_F64 ? ASSAY_F64 : ASSAY_F32);
  const cpu::Blocking usual{.mc = 2048, .nc = room / 256, .kc = 256};
  const bool has_f32_tiles = !best.unit && gemm.sum_dtype == ASSAY_F32;
  cpu::Blocking most = usual;
  if (!is_grouped && cpu::method_for(gemm, best) == cpu::Method::dots) {
    most = cpu::skinny_blocking(gemm);
  } else if (m <= 2 * cpu::tile_rows && gemm.b.values.column_step != 1 && n * k > room) {
    // Reading b is most of the work, and that is fastest along a few of its rows at a time.
    most = {.mc = usual.mc, .nc = 4096, .kc = 16};
  } else if (has_f32_tiles) {
    // Deep blocks add to d less often.
    most = {.mc = usual.mc, .nc = room / 680, .kc = 704};
  }
  // Rows that are a power of two apart share L1's sets, so a copy pays if it is used enough.
  const bool packs_a =
      has_f32_tiles && m >= 256 && n >= 2048 * job.facts()["threads"].otherwise(1).count();
  return Value::Map{{"isa", isas},
                    {"kc", block_choices(job, most.kc, k, usual.kc)},
                    {"mc", block_choices(job, most.mc, m)},
                    {"nc", block_choices(job, most.nc, n, usual.nc)},
                    {"pack_a", knob_values(packs_a, {!packs_a})}};
}

cpu::GemmOptions chosen_options(const cpu::Gemm& gemm, const Value& knobs) {
  return {chosen_arithmetic(knobs, cpu::units_for(gemm)), chosen_blocking(knobs),
          knobs["pack_a"].flag()};
}

class Gemm : public Planned {
 public:
  static Value accept(const Job& job) { return gemm_choices(job, gemm_of(job), false); }

  Gemm(const Job& job, const Value& knobs) : Gemm(job, gemm_of(job), knobs) {}

 private:
  Gemm(const Job& job, const cpu::Gemm& gemm, const Value& knobs)
      : Planned(job, cpu::plan_gemm(gemm, chosen_options(gemm, knobs), Threads(job).count())) {
    const cpu::Arithmetic arithmetic = chosen_options(gemm, knobs).arithmetic;
    const cpu::Method method = cpu::method_for(gemm, arithmetic);
    details.set("method", std::array{"tiles", "dots", "small"}.at(static_cast<size_t>(method)));
    if (method == cpu::Method::tiles)
      details.set("tile", register_tile(gemm.shape, arithmetic, gemm.sum_dtype));
  }
};

class GroupedGemm : public Planned {
 public:
  static Value accept(const Job& job) { return gemm_choices(job, grouped_gemm_of(job), true); }

  GroupedGemm(const Job& job, const Value& knobs) : GroupedGemm(job, grouped_gemm_of(job), knobs) {}

 private:
  GroupedGemm(const Job& job, const cpu::Gemm& gemm, const Value& knobs)
      : Planned(job, cpu::plan_grouped_gemm(gemm, job.address<int32_t>("offsets"),
                                            chosen_options(gemm, knobs), Threads(job).count())) {}
};

}  // namespace

void add_gemm(Plugin& plugin) {
  add_solution<Gemm>(plugin, {.name = "tuned",
                              .help = "Packed panels and a register tile for each instruction set",
                              .workload = "gemm",
                              .backend = "cpu"});
  add_solution<GroupedGemm>(plugin,
                            {.name = "tuned",
                             .help = "gemm's kernels, with the groups' columns shared by cost",
                             .workload = "grouped_gemm",
                             .backend = "cpu"});
}

}  // namespace assay::tuned
