// conv2d and attention through cuDNN's graph API.

#include <assay/solution.hpp>

#include "attention.hpp"
#include "convolution.hpp"
#include "cuda/driver_age.hpp"
#include "engines.hpp"

namespace assay::cudnn {
namespace {

using Handle = std::unique_ptr<cudnnContext, cudnnStatus_t (*)(cudnnHandle_t)>;

Handle handle_for(const Job& job) {
  cuda::require_driver_for("cuDNN", api().cudnnGetCudartVersion());
  cudnnHandle_t created = nullptr;
  check(api().cudnnCreate(&created));
  Handle handle(created, api().cudnnDestroy);
  check(api().cudnnSetStream(created, static_cast<cudaStream_t>(job.native_handle("queue"))));
  return handle;
}

struct Plan {
  Descriptor descriptor;
  int64_t engine;
};

/// The plan of that rank among those that build. A heuristic suggests some that do not.
Plan plan_for(cudnnHandle_t handle, const Graph& problem, assay_dtype dtype, uint64_t rank) {
  Descriptor graph(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
  graph.set(CUDNN_ATTR_OPERATIONGRAPH_OPS, problem.operations)
      .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, handle)
      .finish();

  assay_status outcome = ASSAY_UNSUPPORTED;  // Unless a step did worse than refuse.
  std::string refusal;
  const auto unless_refused = [&](const auto& step) {
    try {
      step();
    } catch (const Error& error) {
      if (outcome == ASSAY_FAILED) return;
      outcome = error.status();
      refusal = std::string("; ") + error.what();
    }
  };
  uint64_t built = 0;
  for (const cudnnBackendHeurMode_t mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
    Descriptor heuristic(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
    heuristic.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
        .set(CUDNN_ATTR_ENGINEHEUR_MODE, mode);
    std::vector<Candidate> candidates;
    unless_refused([&] { candidates = candidates_from(heuristic, dtype); });
    for (const Candidate& candidate : candidates) {
      Descriptor plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
      plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, handle)
          .set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, candidate.configuration);
      unless_refused([&] { plan.finish(), ++built; });
      if (built > rank) return {plan, candidate.engine};
    }
  }
  throw Error(
      built > 0 ? ASSAY_UNSUPPORTED : outcome,
      fmt::format("cuDNN has {} plans for this in the precision asked for{}", built, refusal));
}

template <Graph (*Describe)(const Value&, const std::vector<Tensor>&)>
class Planned : public Operation {
 public:
  /// Building a plan may compile it, so it is left to the constructor to find how many there are.
  static Value accept(const Job& job) {
    Describe(job.params(), job.tensors());
    return Value::Map{{"plan", Value::List{0, 1, 2, 3}}};
  }

  Planned(const Job& job, const Value& knobs)
      : handle_(handle_for(job)),
        graph_(Describe(job.params(), job.tensors())),
        plan_(plan_for(handle_.get(), graph_, job.tensors()[0].dtype, knobs["plan"].count())) {
    std::vector<int64_t> ids;
    std::vector<void*> addresses;
    for (const auto& [id, name] : graph_.tensors) {
      ids.push_back(id);
      addresses.push_back(job.address(name));
    }
    for (auto& [id, scalar] : graph_.scalars) {
      ids.push_back(id);
      addresses.push_back(&scalar);
    }
    const int64_t bytes = plan_.descriptor.number(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE);
    void* workspace = bytes > 0 ? job.native(job.workspace(bytes)) : nullptr;
    arguments_.set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, ids)
        .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, addresses)
        .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, workspace)
        .finish();
    details.set("engine", plan_.engine);
  }

  void enqueue() override {
    check(api().cudnnBackendExecute(handle_.get(), plan_.descriptor.get(), arguments_.get()));
  }

 private:
  Handle handle_;
  Graph graph_;
  Plan plan_;
  Descriptor arguments_{CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR};
};

std::string version() {
  const size_t number = api().cudnnGetVersion();
  return fmt::format("cuDNN {}.{}.{}", number / 10000, number / 100 % 100, number % 100);
}

SolutionInfo offer(const char* workload, const char* help) {
  return {
      .name = "cudnn", .help = help, .workload = workload, .backend = "cuda", .library = version};
}

}  // namespace
}  // namespace assay::cudnn

ASSAY_PLUGIN(plugin) {
  using namespace assay::cudnn;
  assay::add_solution<Planned<convolution>>(plugin,
                                            offer("conv2d", "NVIDIA's cuDNN, with no TF32"));
  assay::add_solution<Planned<attention>>(plugin, offer("attention", "NVIDIA's cuDNN, fused"));
}
