// The peer of `tuned`: the loops that anyone would write, as well as the compiler can make them.
#include <cmath>
#include <map>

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

struct Arrays {
  uint64_t n;
  const float* a;
  const float* b;
  float* out;
};

template <auto Formula>
void each(const Arrays& arrays) {
  const float* a = arrays.a;
  const float* b = arrays.b != nullptr ? arrays.b : a;
  float* out = arrays.out;
#pragma omp parallel for simd
  for (uint64_t i = 0; i < arrays.n; ++i) out[i] = Formula(a[i], b[i]);
}

template <auto Term>
void sum(const Arrays& arrays) {
  const float* a = arrays.a;
  const float* b = arrays.b != nullptr ? arrays.b : a;
  float total = 0;
#pragma omp parallel for simd reduction(+ : total)
  for (uint64_t i = 0; i < arrays.n; ++i) total += Term(a[i], b[i]);
  *arrays.out = total;
}

void largest(const Arrays& arrays) {
  const float* a = arrays.a;
  float top = a[0];
#pragma omp parallel for simd reduction(max : top)
  for (uint64_t i = 0; i < arrays.n; ++i) top = a[i] > top ? a[i] : top;
  *arrays.out = top;
}

float first(float a, float /*b*/) { return a; }
float scale(float a, float /*b*/) { return 3 * a; }
float add(float a, float b) { return a + b; }
float triad(float a, float b) { return a + 3 * b; }
float times(float a, float b) { return a * b; }
float relu(float x, float /*b*/) { return x > 0 ? x : 0; }
float exponential(float x, float /*b*/) { return std::exp(x); }
float silu(float x, float /*b*/) { return x / (1 + std::exp(-x)); }
float gelu(float x, float /*b*/) {
  return x / (1 + std::exp(-1.5957691F * (x + 0.044715F * x * x * x)));
}

using Body = void (*)(const Arrays&);

Body body_named(const std::string& op) {
  const std::map<std::string, Body> bodies{
      {"copy", each<first>},  {"scale", each<scale>}, {"add", each<add>},
      {"triad", each<triad>}, {"dot", sum<times>},    {"relu", each<relu>},
      {"gelu", each<gelu>},   {"silu", each<silu>},   {"exp", each<exponential>},
      {"sum", sum<first>},    {"max", largest}};
  return bodies.at(op);
}

class OnePass : public Loop {
 public:
  OnePass(const assay::Job& job, const assay::Value& /*knobs*/)
      : Loop(job),
        body_(body_named(job.params()["op"].otherwise("add").text())),
        arrays_{job.params()["n"].count(), job.address<float>(job.tensors().front().name),
                job.address<float>("b"), job.address<float>(job.tensors().back().name)} {}

  void enqueue() override { body_(arrays_); }

 private:
  Body body_;
  Arrays arrays_;
};

}  // namespace

ASSAY_PLUGIN(plugin) {
  for (const char* workload : {"vector_add", "bandwidth", "elementwise", "reduction"}) {
    assay::add_solution<OnePass>(plugin, {.name = "openmp",
                                          .help = "An `omp parallel for simd` loop",
                                          .workload = workload,
                                          .backend = "cpu"});
  }
}
