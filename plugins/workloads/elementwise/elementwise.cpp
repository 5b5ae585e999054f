// y = op(x), for the activations of neural networks.
#include <assay/random.hpp>
#include <assay/shaping.hpp>
#include <assay/tally.hpp>

#include "checking/activation.hpp"
#include "params/vector.hpp"

namespace assay {
namespace {

class Elementwise : public Problem {
 public:
  explicit Elementwise(const Value& params) : vector_(params) {
    tensors = {make_tensor("x", ASSAY_ROLE_IN, vector_.dtype, {vector_.n}),
               make_tensor("y", ASSAY_ROLE_OUT, vector_.dtype, {vector_.n})};
    read_bytes = write_bytes = dense_bytes(tensors[0]);
    arithmetic = computed_in(vector_.dtype);
  }

  /// Wide enough to reach both flat ends of the gates; narrow enough for exp to stay normal in f16.
  void fill(uint64_t /*pattern*/, uint64_t seed, const assay_elements& into) const override {
    fill_random(into, vector_.dtype, seed, Uniform{8});
  }

  Checked check(const Evidence& evidence) const override {
    const auto against = [&](const auto& reference) {
      return check_each_element<1>(evidence, 1, reference);
    };
    const double roundoff = precision_of(arithmetic).roundoff;
    // A tanh of 11 digits suits a 16-bit answer. In f32 it would be a narrower type.
    const double tanh_error = dtype_bytes(vector_.dtype) == 2 ? hardware_tanh_error : 0;
    if (vector_.op == VectorOp::gelu) {
      return against([=](double x) { return expected_gelu({x}, roundoff, tanh_error); });
    }
    if (vector_.op == VectorOp::silu) {
      return against([=](double x) { return expected_silu({x}, roundoff, tanh_error); });
    }
    if (vector_.op == VectorOp::exp)
      return against([=](double x) { return expected_exp(x, roundoff); });
    return against([](double x) { return expected_relu({x}); });
  }

 private:
  VectorParams vector_;
};

}  // namespace
}  // namespace assay

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_workload<Elementwise>(
      plugin,
      {.name = "elementwise",
       .help = "y = op(x)",
       .params = {size_field("n", "elements").fallback("1Mi"),
                  choice_field("op", "gelu is the tanh form", {"relu", "gelu", "silu", "exp"}),
                  dtype_field()},
       .shape = vector_shape});
}
