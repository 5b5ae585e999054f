// A workload, y = x * x + x, and one solution that runs it on the backend cpu.
#include <cfloat>

#include <assay/random.hpp>
#include <assay/shaping.hpp>
#include <assay/solution.hpp>
#include <assay/tally.hpp>
#include <assay/workload.hpp>

namespace {

class Polynomial : public assay::Problem {
 public:
  // The host has held the parameters to the schema.
  explicit Polynomial(const assay::Value& params) {
    const uint64_t n = params["n"].count();
    tensors = {assay::make_tensor("x", ASSAY_ROLE_IN, ASSAY_F32, {n}),
               assay::make_tensor("y", ASSAY_ROLE_OUT, ASSAY_F32, {n})};
    flops = 2 * n;
    read_bytes = write_bytes = n * sizeof(float);
  }

  // An element depends on the seed and its index alone, so any part can be made again.
  void fill(uint64_t /*pattern*/, uint64_t seed, const assay_elements& into) const override {
    assay::fill_random(into, ASSAY_F32, seed);
  }

  // From the first tensor, what the tensor 1 must hold. The bound is for rounding the square: the
  // rounding of the output itself is allowed for already.
  assay::Checked check(const assay::Evidence& evidence) const override {
    return assay::check_each_element<1>(evidence, 1, [](double x) {
      return assay::Expected{.value = x * x + x, .bound = FLT_EPSILON / 2 * x * x};
    });
  }
};

// Other solutions may come from other plugins, or from kernels that a suite names.
class Loop : public assay::Operation {
 public:
  Loop(const assay::Job& job, const assay::Value& /*knobs*/)
      : x_(job.address<float>("x")), y_(job.address<float>("y")), n_(job.params()["n"].count()) {}

  void enqueue() override {
    for (uint64_t i = 0; i < n_; ++i) y_[i] = x_[i] * x_[i] + x_[i];
  }

 private:
  const float* x_;
  float* y_;
  uint64_t n_;
};

}  // namespace

ASSAY_PLUGIN(plugin) {
  assay::add_workload<Polynomial>(plugin,
                                  {.name = "frozen",
                                   .help = "y = x * x + x",
                                   .params = {assay::size_field("n", "elements").fallback("1Mi")},
                                   .shape = assay::vector_shape});
  assay::add_solution<Loop>(plugin, {.name = "plain",
                                     .help = "a plain loop on one thread",
                                     .workload = "frozen",
                                     .backend = "cpu"});
}
