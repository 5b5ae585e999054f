// The sum or the largest of a vector's elements.
#include <assay/long_sum.hpp>
#include <assay/random.hpp>
#include <assay/tally.hpp>

namespace assay {
namespace {

/// One element decides a maximum, so each pattern plants it where a kernel may fail to look.
enum MaxPattern : uint64_t { anywhere, first_and_negative, last, max_patterns };

class Reduction : public Problem {
 public:
  explicit Reduction(const Value& params)
      : dtype_(dtype_named(params["dtype"].text())),
        n_(params["n"].count()),
        is_sum_(params["op"].text() == "sum"),
        sum_(dtype_, n_, 1) {
    tensors = {make_tensor("x", ASSAY_ROLE_IN, dtype_, {n_}),
               make_tensor("y", ASSAY_ROLE_OUT, dtype_, {1})};
    read_bytes = element_bytes(tensors[0]);
    arithmetic = computed_in(dtype_);
    patterns = is_sum_ ? LongSum::patterns : max_patterns;
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    if (is_sum_) {
      sum_.fill(pattern, seed, into);
      return;
    }
    const double centre = pattern == first_and_negative ? -8 : 0;
    fill_random(into, dtype_, seed, Uniform{1, centre});
    const Random random(seed, 1);
    const uint64_t edge = pattern == last ? n_ - 1 : 0;
    plant(into, dtype_, pattern == anywhere ? random.choose(0, n_) : edge,
          Uniform{1, centre + 3}(random[0], double{}));
  }

  Checked check(const Evidence& evidence) const override {
    return is_sum_ ? sum_.check(evidence) : check_one_element(evidence, 1, {largest(evidence)});
  }

 private:
  double largest(const Evidence& evidence) const {
    constexpr uint64_t chunk = 8192;
    std::vector<double> parts(ceil_div(n_, chunk));
    evidence.parallel(parts.size(), [&](uint64_t task) {
      std::vector<double> x(std::min(chunk, n_ - task * chunk));
      evidence.input(0, task * chunk, x);
      parts[task] = *std::max_element(x.begin(), x.end());
    });
    return *std::max_element(parts.begin(), parts.end());
  }

  assay_dtype dtype_;
  uint64_t n_;
  bool is_sum_;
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
                  choice_field("op", "how elements combine", {"sum", "max"}), dtype_field()}});
}
