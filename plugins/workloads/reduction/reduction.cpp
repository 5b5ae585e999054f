// The sum or the largest of a vector's elements.
#include <assay/random.hpp>
#include <assay/shaping.hpp>
#include <assay/tally.hpp>

#include "checking/long_sum.hpp"
#include "params/vector.hpp"

namespace assay {
namespace {

/// One element decides a maximum, so each pattern plants it, and the host's spot checks then try
/// other places. Those without a name plant it at random. One of them is last, as the host reseeds
/// that pattern.
enum MaxPattern : uint64_t { first_and_negative = 1, at_the_end = 2, max_patterns = 4 };

uint64_t place_of_largest(const Random& random, uint64_t pattern, uint64_t n) {
  if (pattern == first_and_negative) return 0;
  return pattern == at_the_end ? n - 1 : random.choose(pattern, n);
}

class Reduction : public Problem {
 public:
  explicit Reduction(const Value& params) : vector_(params), sum_(vector_.dtype, vector_.n, 1) {
    tensors = {make_tensor("x", ASSAY_ROLE_IN, vector_.dtype, {vector_.n}),
               make_tensor("y", ASSAY_ROLE_OUT, vector_.dtype, {1})};
    read_bytes = dense_bytes(tensors[0]);
    arithmetic = computed_in(vector_.dtype);
    patterns = vector_.op == VectorOp::sum ? LongSum::patterns : max_patterns;
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    if (vector_.op == VectorOp::sum) {
      sum_.fill(pattern, seed, into);
      return;
    }
    const double centre = pattern == first_and_negative ? -8 : 0;
    fill_random(into, vector_.dtype, seed, Uniform{1, centre});
    // Patterns differ only in this element and its value, which shows a kernel that takes a sample
    // of its input to mean that the last answer will do.
    const Random random(seed, 1);
    plant(into, vector_.dtype, place_of_largest(random, pattern, vector_.n),
          Uniform{1, centre + 3}(random[pattern], double{}));
  }

  Checked check(const Evidence& evidence) const override {
    if (vector_.op == VectorOp::sum) return sum_.check(evidence);
    Checked checked = check_one_element(evidence, 1, {largest(evidence)});
    checked.selects = {.input = 0, .output = 1, .values = {8, 9}};  // Above every pattern's.
    return checked;
  }

 private:
  double largest(const Evidence& evidence) const {
    constexpr uint64_t chunk = 8192;
    std::vector<double> parts(ceil_div(vector_.n, chunk));
    evidence.parallel(parts.size(), [&](uint64_t task) {
      std::vector<double> x(std::min(chunk, vector_.n - task * chunk));
      evidence.input(0, task * chunk, x);
      parts[task] = *std::max_element(x.begin(), x.end());
    });
    return *std::max_element(parts.begin(), parts.end());
  }

  VectorParams vector_;
  LongSum sum_;
};

}  // namespace
}  // namespace assay

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_workload<Reduction>(
      plugin,
      {.name = "reduction",
       .help = "y = the sum or the largest of x",
       .params = {size_field("n", "elements").fallback("1Mi"),
                  choice_field("op", "how elements combine", {"sum", "max"}), dtype_field()},
       .shape = vector_shape});
}
