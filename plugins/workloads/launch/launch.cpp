// An empty kernel: what it costs to start one.
#include <assay/workload.hpp>

namespace {

/// With no tensors, the host calls neither function.
struct EmptyKernel : assay::Problem {
  explicit EmptyKernel(const assay::Value& /*params*/) { ceiling = ASSAY_CEILING_APART; }

  void fill(uint64_t /*pattern*/, uint64_t /*seed*/,
            const assay_elements& /*into*/) const override {
    throw assay::Failed("launch has no input to fill");
  }
  assay::Checked check(const assay::Evidence& /*evidence*/) const override {
    throw assay::Failed("launch has no output to check");
  }
};

}  // namespace

ASSAY_PLUGIN(plugin) {
  assay::add_workload<EmptyKernel>(plugin, {.name = "launch", .help = "an empty kernel"});
}
