// The peer of `tuned`: the loops that anyone would write, as well as the compiler can make them.
#include <omp.h>

#include <assay/solution.hpp>
#include <assay/threads.hpp>

namespace {

/// Gives OpenMP the device's number of threads, on the device's CPUs.
class Loop : public assay::Operation {
 public:
  static assay::Value accept(const assay::Job& job) {
    if (job.params()["dtype"].text() != "f32") throw assay::Unsupported("openmp has only f32");
    return {};
  }

  explicit Loop(const assay::Job& job) {
    const assay::Threads threads(job);
    omp_set_dynamic(0);
    omp_set_num_threads(static_cast<int>(threads.count()));
    uint32_t placed = 0;
#pragma omp parallel reduction(+ : placed)
    placed += threads.take_place_of(static_cast<uint32_t>(omp_get_thread_num())) ? 1 : 0;
    if (placed != threads.count()) throw assay::Failed("OpenMP did not pin all of its threads");
  }
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  /// Its idle threads would spin on into the next case.
  ~Loop() override { omp_pause_resource_all(omp_pause_soft); }
};

class VectorAdd : public Loop {
 public:
  VectorAdd(const assay::Job& job, const assay::Value& /*knobs*/)
      : Loop(job),
        n_(job.params()["n"].count()),
        a_(job.address<float>("a")),
        b_(job.address<float>("b")),
        c_(job.address<float>("c")) {}

  void enqueue() override {
    const float* a = a_;
    const float* b = b_;
    float* c = c_;
#pragma omp parallel for simd
    for (uint64_t i = 0; i < n_; ++i) c[i] = a[i] + b[i];
  }

 private:
  uint64_t n_;
  const float* a_;
  const float* b_;
  float* c_;
};

}  // namespace

ASSAY_PLUGIN(plugin) {
  assay::add_solution<VectorAdd>(plugin, {.name = "openmp",
                                          .help = "An `omp parallel for simd` loop",
                                          .workload = "vector_add",
                                          .backend = "cpu"});
}
