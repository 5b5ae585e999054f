// gemm and conv2d on the tensor cores, through CUTLASS's templates and the backend's compiler.
#include <functional>

#include <assay/abilities/compiler.h>
#include <assay/solution.hpp>

#include "common/tile.hpp"
#include "source.hpp"
#include "tensor_maps.hpp"

namespace assay::cutlass_plugin {
namespace {

std::string version() {
  headers_folder();
  return "CUTLASS " ASSAY_CUTLASS_VERSION;
}

template <class Handle>
using Owned = std::unique_ptr<Handle, std::function<void(Handle*)>>;

class Tiled : public Operation {
 public:
  static Value accept(const Job& job) { return knobs_for(Problem(job), job.facts()); }

  static void compile(const Job& job, const Value& knobs) {
    Tiled(job).load(job, Problem(job), Configuration::of(knobs));
  }

  Tiled(const Job& job, const Value& knobs) : Tiled(job) {
    const Problem problem(job);
    const Configuration configuration = Configuration::of(knobs);
    load(job, problem, configuration);
    plan_ = plan_for(job, problem);
    complete_plan(job.backend(), configuration);
    encode_tensor_maps(plan_);
    launch_ = {.size = sizeof launch_,
               .grid = {plan_.grid[0], plan_.grid[1], plan_.grid[2]},
               .block = {plan_.threads, 1, 1},
               .shared_bytes = plan_.shared_bytes,
               .arguments = arguments_.data()};
    details.set("tile", Tile{.extent = {problem.rows, problem.columns},
                             .size = {configuration.tile_m, configuration.tile_n},
                             .batch = problem.batch,
                             .threads = plan_.threads}
                            .described());
  }

  void enqueue() override {
    reply_.check(compiler_.launch(device_, kernel_.get(), &launch_, reply_.sink()));
  }

 private:
  explicit Tiled(const Job& job)
      : compiler_(job.ability<assay_compiler>(ASSAY_COMPILER)), device_(job.device()) {}

  void load(const Job& job, const Problem& problem, const Configuration& configuration) {
    configuration.check(problem, job.facts());
    Value macros = configuration.macros(problem);
    macros.set(ASSAY_INCLUDES_STAMP, ASSAY_CUTLASS_VERSION);
    const ValueView view(macros);
    const std::string text = source_text(problem, configuration);
    const std::string headers = "-I" + headers_folder();
    // With -default-device, what CUTLASS wrote for the host alone compiles for the device.
    const std::array<const char*, 6> options{headers.c_str(),
                                             "-std=c++17",
                                             "-default-device",
                                             "-DNDEBUG",
                                             configuration.uses_wgmma() ? "-arch=sm_90a" : nullptr,
                                             nullptr};
    const assay_source source{.size = sizeof source,
                              .language = "cuda",
                              .file = "cutlass.cu",
                              .text = text.c_str(),
                              .entry = "assay::cutlass_plugin::assay_cutlass",
                              .defines = view.get(),
                              .flags = options.data()};
    assay_kernel* made = nullptr;
    try {
      call(compiler_.compile, device_, &source, &made);
    } catch (const Failed& failure) {
      if (has_headers(source)) throw;
      throw Unavailable(std::string("CUTLASS needs the CUDA Toolkit's headers, with CCCL's; "
                                    "install the toolkit, or set CUDA_HOME to it. ") +
                        failure.what());
    }
    kernel_ = {made, [this](assay_kernel* done) { compiler_.release(device_, done); }};
  }

  /// Whether a kernel compiles that has only the includes which every other needs.
  bool has_headers(assay_source source) const {
    source.text = R"(#include <cuda/std/type_traits>
                     #include <cutlass/arch/wmma.h>
                     #include <cutlass/numeric_types.h>
                     extern "C" __global__ void empty() {})";
    source.entry = "empty";
    assay_kernel* made = nullptr;
    Reply reply;
    if (compiler_.compile(device_, &source, &made, reply.sink()) != ASSAY_OK) return false;
    compiler_.release(device_, made);
    return true;
  }

  /// The launch that device/plan.hpp describes. A grid is never smaller than one cluster.
  void complete_plan(const assay_backend& backend, const Configuration& configuration) {
    assay_buffer* made = nullptr;
    call(backend.allocate, device_, uint64_t{sizeof plan_}, uint32_t{ASSAY_PLACE_DEVICE}, 0U,
         &made);
    const Owned<assay_buffer> buffer(made,
                                     [&](assay_buffer* done) { backend.release(device_, done); });
    call(backend.write, device_, made, uint64_t{0}, &plan_, uint64_t{sizeof plan_});
    const assay_argument plan{sizeof plan, made, 0, sizeof plan_, nullptr};
    const std::array<const assay_argument*, 3> arguments{&parameters_, &plan, nullptr};
    const assay_launch once{.size = sizeof once,
                            .grid = {configuration.cluster_m, configuration.cluster_n, 1},
                            .block = {1, 1, 1},
                            .shared_bytes = 0,
                            .arguments = arguments.data()};
    call(compiler_.launch, device_, kernel_.get(), &once);
    call(backend.read, device_, made, uint64_t{0}, &plan_, uint64_t{sizeof plan_});
  }

  assay_compiler compiler_;
  assay_device* device_;
  Owned<assay_kernel> kernel_;
  Plan plan_{};
  const void* null_ = nullptr;
  // A launch takes as many of these bytes as the kernel declares.
  assay_argument parameters_{sizeof parameters_, nullptr, 0, sizeof plan_.parameters,
                             plan_.parameters};
  assay_argument no_plan_{sizeof no_plan_, nullptr, 0, sizeof null_, &null_};
  std::array<const assay_argument*, 3> arguments_{&parameters_, &no_plan_, nullptr};
  assay_launch launch_{};
  Reply reply_;
};

}  // namespace
}  // namespace assay::cutlass_plugin

ASSAY_PLUGIN(plugin) {
  using namespace assay::cutlass_plugin;
  for (const char* workload : {"gemm", "conv2d"}) {
    assay::add_solution<Tiled>(
        plugin, {.name = "cutlass",
                 .help = "NVIDIA's CUTLASS on the tensor cores, compiled at run time",
                 .workload = workload,
                 .backend = "cuda",
                 .library = version});
  }
}
