// The workloads that measure or test the device itself.
#include <assay/floating.hpp>
#include <assay/memory_patterns.hpp>

#include "matrix_units.hpp"
#include "params/latency.hpp"
#include "params/peak.hpp"
#include "plans.hpp"

namespace assay::portable_shaders {

void plan_launch(const Job& /*job*/, Passes& passes) {
  passes.add({.files = {"launch"}, .block = 1});
}

void plan_peak(const Job& job, Passes& passes) {
  const PeakParams peak(job.params());
  if (peak.on_matrix_units) return add_matrix_peak(job, passes, peak);
  const Tensor& x = job.tensor("x");
  const bool is_f16 = x.dtype == ASSAY_F16;
  if (x.dtype == ASSAY_BF16) throw Unsupported("shaders have no arithmetic in bf16");
  if (is_f16 && job.facts()["f16"] != Value(true)) {
    throw Unsupported("the device has no arithmetic in f16 in shaders");
  }
  const uint64_t vectors = passes.language() == Language::wgsl ? 2 : 3;
  const uint64_t block = passes.threads();
  passes.add({.files = {"peak"},
              .operands = {input("x", x), input("coefficients", job.tensor("coefficients"), 1),
                           output("y", job.tensor("y"))},
              .real = computed_in(x.dtype),
              .computes_in_f16 = is_f16,
              .constants = Value::Map{{"N", peak.n},
                                      {"STEPS", peak.steps},
                                      {"VECTORS", vectors},
                                      {"IN_F16", is_f16},
                                      {"Lane", dtype_name(x.dtype)}},
              .blocks = ceil_div(peak.n, 4 * vectors * block),
              .block = block,
              .loop_turns = peak.steps / 16 + 17});
}

void plan_latency(const Job& job, Passes& passes) {
  const Tensor& next = job.tensor("next");
  const uint64_t loads = LatencyParams(job.params()).loads;
  passes.add({.files = {"latency"},
              .operands = {input("next", next), output("y", job.tensor("y"))},
              .constants = Value::Map{{"WORDS", element_count(next)}, {"LOADS", loads}},
              .block = 1,
              .loop_turns = loads / 8 + 9});
}

void plan_memory_test(const Job& job, Passes& passes) {
  constexpr uint64_t block = 256;
  constexpr uint64_t words_each = 64;  // The largest bank then fits one row of a grid.
  const Tensor& findings = job.tensor("findings");
  const Tensor ledger = passes.is_for_running() ? memory_test::make_ledger(job) : findings;
  memory_test::for_each_sweep(
      job, [&](const Tensor& cells, uint32_t words, uint32_t bank, uint32_t step) {
        passes.add({.files = {"sweep"},
                    .operands = {input("key", job.tensor("key")), output("ledger", ledger),
                                 output("cells", cells)},
                    .scalars = {words, bank, step},
                    .constants = Value::Map{{"WORDS", words_each}},
                    .blocks = ceil_div(words, words_each * block),
                    .block = block,
                    .loop_turns = words_each + 1,
                    .repeats = step + bank > 0});
      });
  passes.add({.files = {"publish"},
              .operands = {output("ledger", ledger), output("findings", findings)},
              .blocks = findings.sizes[0],
              .block = memory_test::findings_fields});
}

}  // namespace assay::portable_shaders
