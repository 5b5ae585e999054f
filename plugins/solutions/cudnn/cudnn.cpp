// conv2d, attention, rmsnorm and swiglu through cuDNN's graph API, and softmax through its own
// call.

#include <fmt/core.h>

#include <assay/solution.hpp>

#include "attention.hpp"
#include "common/text.hpp"
#include "convolution.hpp"
#include "cuda/search_cache.hpp"
#include "cuda/toolkit.hpp"
#include "engines.hpp"
#include "params/input_type.hpp"
#include "params/transformer.hpp"
#include "row_operators.hpp"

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

std::string version() {
  const size_t number = api().cudnnGetVersion();
  return fmt::format("cuDNN {}.{}.{}", number / 10000, number / 100 % 100, number % 100);
}

/// Builds plans for a problem. Building one may compile it.
class Planner {
 public:
  Planner(const Job& job, cudnnHandle_t handle, const Graph& problem)
      : handle_(handle),
        max_workspace_bytes_(job.max_workspace_bytes()),
        engines_(problem, InputType(job.params()).as_precise(), handle) {}

  Words names(bool all) const {
    Words names{first_that_builds(&Engines::suggested_without_copies_first).name()};
    if (!all) return names;
    names.emplace_back(librarys_choice);
    for (std::string& name : engines_.all_names()) {
      if (name != names.front()) names.push_back(std::move(name));
    }
    return names;
  }

  Choice named(const std::string& name) const {
    return name == librarys_choice ? first_that_builds(&Engines::suggested) : Choice::named(name);
  }

  bool transposes(const Choice& choice) const { return engines_.transposes(choice); }

  Descriptor plan(const Choice& choice) const {
    try {
      return build(engines_.configure(choice));
    } catch (const Error& refusal) {  // Only building shows that some values do not fit together.
      throw Unsupported(refusal.what());
    }
  }

 private:
  /// The knob's value for what cuDNN would take itself, layout copies or not.
  static constexpr const char* librarys_choice = "suggested";

  Descriptor build(const Descriptor& configuration) const {
    Descriptor plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, handle_)
        .set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configuration)
        .finish();
    const uint64_t bytes = plan.number(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE);
    if (bytes <= max_workspace_bytes_) return plan;
    throw Unsupported(fmt::format("the engine needs a workspace of {}, and the limit is {}",
                                  bytes_text(bytes), bytes_text(max_workspace_bytes_)));
  }

  /// The first that builds from its name, and fits.
  Choice first_that_builds(decltype(&Engines::suggested) suggest) const {
    assay_status outcome = ASSAY_UNSUPPORTED;  // Unless a step did worse than refuse.
    std::string refusal;
    const auto succeeds = [&](const auto& step) {
      try {
        step();
        return true;
      } catch (const Error& error) {
        if (outcome == ASSAY_FAILED) return false;
        outcome = error.status();
        refusal = std::string("; ") + error.what();
        return false;
      }
    };
    for (const cudnnBackendHeurMode_t mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
      std::vector<Choice> choices;
      succeeds([&] { choices = (engines_.*suggest)(mode); });
      for (const Choice& choice : choices) {
        if (succeeds([&] { build(engines_.configure(choice)); })) return choice;
      }
    }
    throw_for(outcome, "cuDNN has no plan for this in the precision asked for" + refusal);
  }

  cudnnHandle_t handle_;
  uint64_t max_workspace_bytes_;
  Engines engines_;
};

template <Graph (*Describe)(const Value&, const std::vector<Tensor>&)>
class Planned : public Operation {
 public:
  static Value accept(const Job& job) {
    const Graph graph = Describe(job.params(), job.tensors());
    const Words names = cuda::cached_search(version() + " by layout", job, [&] {
      const Handle handle = handle_for(job);
      return Planner(job, handle.get(), graph).names(job.is_exhaustive());
    });
    return Value::Map{{"engine", Value::list_of(names)}};
  }

  Planned(const Job& job, const Value& knobs)
      : handle_(handle_for(job)),
        graph_(Describe(job.params(), job.tensors())),
        planner_(job, handle_.get(), graph_),
        choice_(planner_.named(knobs["engine"].text())),
        plan_(planner_.plan(choice_)) {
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
    for (const auto& [id, numbers] : graph_.constants) {
      const uint64_t size = numbers.size() * sizeof(int32_t);
      assay_buffer* buffer = job.workspace(size);
      call(job.backend().write, job.device(), buffer, 0, numbers.data(), size);
      ids.push_back(id);
      addresses.push_back(job.native(buffer));
    }
    const int64_t bytes = plan_.number(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE);
    void* workspace = bytes > 0 ? job.native(job.workspace(bytes)) : nullptr;
    arguments_.set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, ids)
        .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, addresses)
        .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, workspace)
        .finish();
    details.set("library_index", choice_.engine);
    if (planner_.transposes(choice_)) details.set("layout_copies", true);
  }

  void enqueue() override {
    check(api().cudnnBackendExecute(handle_.get(), plan_.get(), arguments_.get()));
  }

 private:
  Handle handle_;
  Graph graph_;
  Planner planner_;
  Choice choice_;
  Descriptor plan_;
  Descriptor arguments_{CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR};
};

class Softmax : public Operation {
 public:
  static Value accept(const Job& job) {
    if (element_count(job.tensor("x")) > INT32_MAX)
      throw Unsupported("cuDNN's softmax takes fewer than 2^31 elements");
    return {};
  }

  Softmax(const Job& job, const Value& /*knobs*/)
      : shape_(job.params()), handle_(handle_for(job)), x_(job.address("x")), y_(job.address("y")) {
    cudnnTensorDescriptor_t created = nullptr;
    check(api().cudnnCreateTensorDescriptor(&created));
    rows_.reset(created);
    check(api().cudnnSetTensor4dDescriptor(created, CUDNN_TENSOR_NCHW, type_of(shape_.dtype),
                                           static_cast<int>(shape_.rows),
                                           static_cast<int>(shape_.columns), 1, 1));
  }

  void enqueue() override { shape_.dtype == ASSAY_F64 ? run<double>() : run<float>(); }

 private:
  template <class Real>
  void run() const {
    const Real alpha = 1;
    const Real beta = 0;
    check(api().cudnnSoftmaxForward(handle_.get(), CUDNN_SOFTMAX_ACCURATE,
                                    CUDNN_SOFTMAX_MODE_INSTANCE, &alpha, rows_.get(), x_, &beta,
                                    rows_.get(), y_));
  }

  RowParams shape_;
  Handle handle_;
  const void* x_;
  void* y_;
  std::unique_ptr<cudnnTensorStruct, cudnnStatus_t (*)(cudnnTensorDescriptor_t)> rows_{
      nullptr, api().cudnnDestroyTensorDescriptor};
};

SolutionInfo offer(const char* workload, const char* help) {
  return {
      .name = "cudnn", .help = help, .workload = workload, .backend = "cuda", .library = version};
}

}  // namespace
}  // namespace assay::cudnn

ASSAY_PLUGIN(plugin) {
  using namespace assay::cudnn;
  assay::add_solution<Planned<convolution>>(
      plugin, offer("conv2d", "NVIDIA's cuDNN, with TF32 only for dtype tf32"));
  assay::add_solution<Planned<attention>>(plugin, offer("attention", "NVIDIA's cuDNN, fused"));
  assay::add_solution<Planned<rmsnorm>>(plugin, offer("rmsnorm", "NVIDIA's cuDNN"));
  assay::add_solution<Planned<swiglu>>(plugin, offer("swiglu", "NVIDIA's cuDNN, fused"));
  assay::add_solution<Softmax>(plugin, offer("softmax", "NVIDIA's cuDNN"));
}
