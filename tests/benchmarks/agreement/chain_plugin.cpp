// run_chain, as assay times it.
#include <assay/solution.hpp>
#include <assay/workload.hpp>

#include "chain.hpp"

namespace {

struct Chain : assay::Problem {
  explicit Chain(const assay::Value& /*params*/) {}
  void fill(uint64_t /*pattern*/, uint64_t /*seed*/,
            const assay_elements& /*into*/) const override {}
  assay::Checked check(const assay::Evidence& /*evidence*/) const override { return {}; }
};

struct Call : assay::Operation {
  Call(const assay::Job& job, const assay::Value& /*knobs*/)
      : steps(job.params()["steps"].count()) {}
  void enqueue() override { run_chain(steps, state); }

  uint64_t steps;
  uint64_t state = 1;
};

}  // namespace

ASSAY_PLUGIN(plugin) {
  assay::add_workload<Chain>(plugin, {.name = "chain",
                                      .help = "A function of a known length, with no tensors",
                                      .params = {assay::size_field("steps", "multiplications")}});
  assay::add_solution<Call>(
      plugin, {.name = "call", .help = "Calls it", .workload = "chain", .backend = "cpu"});
}
