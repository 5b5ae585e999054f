// The solution `portable` for every backend that compiles WGSL.
#include <assay/solution.hpp>

#include "plans.hpp"

namespace assay::wgsl {
namespace {

using Plan = void (*)(const Job&, Passes&);

template <Plan plan>
class Planned final : public Operation {
 public:
  static Value accept(const Job& job) {
    Passes passes(job, Passes::Purpose::check);
    plan(job, passes);
    return {};
  }

  Planned(const Job& job, const Value& /*knobs*/) : passes_(job, Passes::Purpose::run) {
    plan(job, passes_);
    details = passes_.details();
  }

  void enqueue() override { passes_.enqueue(); }

 private:
  Passes passes_;
};

template <Plan plan>
void offer(Plugin& plugin, const char* workload, const char* help) {
  add_solution<Planned<plan>>(
      plugin, {.name = "portable", .help = help, .workload = workload, .language = "wgsl"});
}

}  // namespace
}  // namespace assay::wgsl

ASSAY_PLUGIN(plugin) {
  using namespace assay::wgsl;
  offer<plan_vector_pass>(plugin, "vector_add", "a vector of four to an invocation");
  offer<plan_vector_pass>(plugin, "bandwidth", "a vector of four to an invocation; a tree for dot");
  offer<plan_vector_pass>(plugin, "elementwise", "a vector of four to an invocation");
  offer<plan_vector_pass>(plugin, "reduction",
                          "a tree in each workgroup, in as many passes as needed");
  offer<plan_gemm>(plugin, "gemm", "tiles of 64x64 through workgroup memory");
  offer<plan_conv2d>(plugin, "conv2d", "an implicit GEMM; direct for groups of few filters");
  offer<plan_attention>(plugin, "attention", "fused, in tiles of 64 queries by 64 keys");
  offer<plan_launch>(plugin, "launch", "one invocation that does nothing");
  offer<plan_peak>(plugin, "peak", "eight chains of multiply-adds to an invocation");
  offer<plan_latency>(plugin, "latency", "one invocation follows the links");
  offer<plan_memory_test>(plugin, "memory_test", "a pass for each bank in each sweep");
}
