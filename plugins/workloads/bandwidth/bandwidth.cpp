// STREAM's four loops and a dot product, with STREAM's byte counts.
#include <assay/random.hpp>
#include <assay/shaping.hpp>
#include <assay/tally.hpp>

#include "checking/long_sum.hpp"
#include "params/vector.hpp"

namespace assay {
namespace {

class Bandwidth : public Problem {
 public:
  explicit Bandwidth(const Value& params) : vector_(params), dot_(vector_.dtype, vector_.n, 2) {
    const uint64_t n = vector_.n;
    tensors = {make_tensor("a", ASSAY_ROLE_IN, vector_.dtype, {n})};
    if (vector_.op != VectorOp::copy && vector_.op != VectorOp::scale) {
      tensors.push_back(make_tensor("b", ASSAY_ROLE_IN, vector_.dtype, {n}));
    }
    read_bytes = product({tensors.size(), n, dtype_bytes(vector_.dtype)});
    write_bytes = vector_.op == VectorOp::dot ? 0 : n * dtype_bytes(vector_.dtype);
    tensors.push_back(
        make_tensor("c", ASSAY_ROLE_OUT, vector_.dtype, {vector_.op == VectorOp::dot ? 1 : n}));
    if (vector_.op != VectorOp::copy)
      flops = vector_.op == VectorOp::triad || vector_.op == VectorOp::dot ? 2 * n : n;
    if (vector_.op == VectorOp::dot) patterns = LongSum::patterns;
    arithmetic = computed_in(vector_.dtype);
    ceiling = ASSAY_CEILING_MEMORY;
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    if (vector_.op == VectorOp::dot) {
      dot_.fill(pattern, seed, into);
    } else {
      fill_random(into, vector_.dtype, seed);
    }
  }

  Checked check(const Evidence& evidence) const override {
    if (vector_.op == VectorOp::dot) return dot_.check(evidence);
    if (vector_.op == VectorOp::copy) {
      return check_each_element<1>(evidence, 1, [](double a) { return Expected{a}; });
    }
    const double roundoff = precision_of(arithmetic).roundoff;
    if (vector_.op == VectorOp::scale) {
      return check_each_element<1>(evidence, 1, [=](double a) {
        return Expected{3 * a, roundoff * std::abs(3 * a)};
      });
    }
    // A fused triad and an unfused one differ by the rounding of 3b, and the reference is either.
    const double times = vector_.op == VectorOp::triad ? 3 : 1;
    return check_each_element<2>(evidence, 2, [=](double a, double b) {
      return Expected{a + times * b, 2 * roundoff * (std::abs(a) + std::abs(times * b))};
    });
  }

 private:
  VectorParams vector_;
  LongSum dot_;
};

}  // namespace
}  // namespace assay

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_workload<Bandwidth>(
      plugin, {.name = "bandwidth",
               .help = "streams through memory: STREAM's loops and a dot product",
               .params = {size_field("n", "elements").fallback("1Mi"),
                          choice_field("op", "c = a, 3a, a + b, a + 3b, or the sum of a * b",
                                       {"copy", "scale", "add", "triad", "dot"})
                              .fallback("triad"),
                          dtype_field()},
               .shape = vector_shape});
}
