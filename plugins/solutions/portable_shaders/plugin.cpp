// The solution `portable` for every backend that compiles WGSL or HLSL.
#include <assay/solution.hpp>

#include "plans.hpp"

namespace assay::portable_shaders {
namespace {

using Plan = void (*)(const Job&, Passes&);

class Planned final : public Operation {
 public:
  static Value accept(const Job& job, Plan plan, Language language) {
    Passes passes(job, language);
    plan(job, passes);
    return passes.knobs();
  }

  /// Making one only compiles, until it asks for a workspace.
  static void compile(const Job& job, const Value& knobs, Plan plan, Language language) {
    const Planned made(job, knobs, plan, language);
  }

  Planned(const Job& job, const Value& knobs, Plan plan, Language language)
      : passes_(job, language, knobs) {
    plan(job, passes_);
    details = passes_.details();
  }

  void enqueue() override { passes_.enqueue(); }

 private:
  Passes passes_;
};

void offer(Plugin& plugin, Plan plan, const char* workload, const char* help) {
  for (const Language language : {Language::wgsl, Language::hlsl}) {
    const SolutionInfo info{
        .name = "portable", .help = help, .workload = workload, .language = name_of(language)};
    plugin.add(ASSAY_SOLUTION, make_solution<Planned>(info, plan, language));
  }
}

}  // namespace
}  // namespace assay::portable_shaders

ASSAY_PLUGIN(plugin) {
  using namespace assay::portable_shaders;
  offer(plugin, plan_vector_pass, "vector_add", "a vector of four to an invocation");
  offer(plugin, plan_vector_pass, "bandwidth", "a vector of four to an invocation; a tree for dot");
  offer(plugin, plan_vector_pass, "elementwise", "a vector of four to an invocation");
  offer(plugin, plan_vector_pass, "reduction",
        "a tree in each workgroup, in as many passes as needed");
  offer(plugin, plan_swiglu, "swiglu", "a vector of four to an invocation");
  offer(plugin, plan_rmsnorm, "rmsnorm", "a workgroup for each row");
  offer(plugin, plan_softmax, "softmax", "a workgroup for each row");
  offer(plugin, plan_rope, "rope", "four pairs to an invocation");
  offer(plugin, plan_gemm, "gemm", "tiles through workgroup memory");
  offer(plugin, plan_conv2d, "conv2d", "an implicit GEMM; direct for groups of few filters");
  offer(plugin, plan_attention, "attention", "fused, in tiles of queries by keys");
  offer(plugin, plan_launch, "launch", "one invocation that does nothing");
  offer(plugin, plan_peak, "peak", "several chains of multiply-adds to an invocation");
  offer(plugin, plan_latency, "latency", "one invocation follows the links");
  offer(plugin, plan_memory_test, "memory_test", "a pass for each bank in each sweep");
}
