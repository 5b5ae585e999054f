#include "primitive.hpp"

#include <atomic>

#include <assay/host.hpp>

namespace assay::onednn {
namespace {

/// The OpenMP runtime that oneDNN's library loaded.
struct OpenMp {
  template <class Function>
  static Function* find(const char* name) {
    if (auto* function = api().library.find<Function*>(name)) return function;
    throw Unavailable("this oneDNN's threads cannot be pinned; install one built with OpenMP");
  }

  using Parallel = void(void (*body)(void*), void* context, unsigned threads, unsigned flags);
  Parallel* parallel = find<Parallel>("GOMP_parallel");
  int (*thread)() = find<int()>("omp_get_thread_num");
  int (*thread_limit)() = find<int()>("omp_get_thread_limit");
  int (*levels)() = find<int()>("omp_get_max_active_levels");
  void (*set_threads)(int) = find<void(int)>("omp_set_num_threads");
  void (*set_dynamic)(int) = find<void(int)>("omp_set_dynamic");
  int (*pause)(int kind) = find<int(int)>("omp_pause_resource_all");
};

const OpenMp& openmp() {
  static const OpenMp found;
  return found;
}

}  // namespace

Team::Team(const Job& job) : threads_(job) {
  // oneDNN shares its work out among as many threads as it asks for, however many it gets.
  if (threads_.count() > 1 &&
      (openmp().thread_limit() < static_cast<int>(threads_.count()) || openmp().levels() < 1)) {
    throw Unsupported("OpenMP will not start " + std::to_string(threads_.count()) +
                      " threads; unset OMP_THREAD_LIMIT and OMP_MAX_ACTIVE_LEVELS");
  }
  openmp().set_dynamic(0);
  openmp().set_threads(static_cast<int>(threads_.count()));
  pin();
}

Team::~Team() {
  constexpr int soft = 1;
  openmp().pause(soft);
  threads_.take_place_of(0);
}

void Team::pin() const {
  struct Pinning {
    const Threads& threads;
    std::atomic<uint32_t> pinned = 0;
  } pinning{threads_};
  const auto take_place = [](void* context) {
    Pinning& own = *static_cast<Pinning*>(context);
    if (own.threads.take_place_of(static_cast<uint32_t>(openmp().thread()))) ++own.pinned;
  };
  openmp().parallel(take_place, &pinning, 0, 0);
  if (pinning.pinned != threads_.count()) {
    warn("oneDNN has only " + std::to_string(pinning.pinned) + " of " +
         std::to_string(threads_.count()) + " threads in place, so it may be slower than usual");
  }
  // With more than two, regions of different sizes can end threads and start others, which inherit
  // the caller's CPUs. They must not all land on one.
  if (threads_.count() <= 2) return;
  Threads::Mask all{};
  for (uint32_t thread = 0; thread < threads_.count(); ++thread) {
    Threads::Mask one = threads_.mask_of(thread);
    CPU_OR_S(sizeof all, all.data(), all.data(), one.data());
  }
  sched_setaffinity(0, sizeof all, all.data());
}

Engine::Engine(const Job& job)
    : team(job),
      engine(make("engine", api().dnnl_engine_destroy, api().dnnl_engine_create, dnnl_cpu, 0U)),
      stream(make("stream", api().dnnl_stream_destroy, api().dnnl_stream_create, engine.get(),
                  dnnl_stream_default_flags)) {}

Primitive::Primitive(const Job& job, const Engine& engine, Plan plan)
    : engine_(engine),
      plan_(std::move(plan)),
      primitive_(make("primitive", api().dnnl_primitive_destroy, api().dnnl_primitive_create,
                      plan_.get())) {
  if (api().dnnl_memory_desc_get_size(layout(DNNL_ARG_SCRATCHPAD)) > 0) {
    bind_workspace(job, DNNL_ARG_SCRATCHPAD);
  }
}

std::string Primitive::kernel() const {
  const char* name = nullptr;
  check(api().dnnl_primitive_desc_query(plan_.get(), dnnl_query_impl_info_str, 0, &name), "query");
  return name;
}

const MemoryDesc* Primitive::layout(int argument) const {
  return api().dnnl_primitive_desc_query_md(plan_.get(), dnnl_query_exec_arg_md, argument);
}

void Primitive::bind(int argument, const MemoryDesc* layout, void* address) {
  memories_.push_back(make("memory", api().dnnl_memory_destroy, api().dnnl_memory_create, layout,
                           engine_.engine.get(), address));
  arguments_.push_back({argument, memories_.back().get()});
}

void* Primitive::bind_workspace(const Job& job, int argument) {
  void* address = job.native(job.workspace(api().dnnl_memory_desc_get_size(layout(argument))));
  bind(argument, address);
  return address;
}

void Primitive::run() const {
  check(api().dnnl_primitive_execute(primitive_.get(), engine_.stream.get(),
                                     static_cast<int>(arguments_.size()), arguments_.data()),
        "primitive");
  check(api().dnnl_stream_wait(engine_.stream.get()), "stream");
}

}  // namespace assay::onednn
