// STREAM's four loops and a dot product, with STREAM's byte counts.
#include <assay/random.hpp>
#include <assay/shaping.hpp>
#include <assay/tally.hpp>

#include "checking/long_sum.hpp"

namespace assay {
namespace {

class Bandwidth : public Problem {
 public:
  explicit Bandwidth(const Value& params)
      : dtype_(dtype_named(params["dtype"].text())),
        op_(params["op"].text()),
        dot_(dtype_, params["n"].count(), 2) {
    const uint64_t n = params["n"].count();
    tensors = {make_tensor("a", ASSAY_ROLE_IN, dtype_, {n})};
    if (op_ != "copy" && op_ != "scale") {
      tensors.push_back(make_tensor("b", ASSAY_ROLE_IN, dtype_, {n}));
    }
    read_bytes = product({tensors.size(), n, dtype_bytes(dtype_)});
    write_bytes = op_ == "dot" ? 0 : n * dtype_bytes(dtype_);
    tensors.push_back(make_tensor("c", ASSAY_ROLE_OUT, dtype_, {op_ == "dot" ? 1 : n}));
    if (op_ != "copy") flops = op_ == "triad" || op_ == "dot" ? 2 * n : n;
    if (op_ == "dot") patterns = LongSum::patterns;
    arithmetic = computed_in(dtype_);
    ceiling = ASSAY_CEILING_MEMORY;
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    if (op_ == "dot") {
      dot_.fill(pattern, seed, into);
    } else {
      fill_random(into, dtype_, seed);
    }
  }

  Checked check(const Evidence& evidence) const override {
    if (op_ == "dot") return dot_.check(evidence);
    if (op_ == "copy") {
      return check_each_element<1>(evidence, 1, [](double a) { return Expected{a}; });
    }
    const double roundoff = precision_of(arithmetic).roundoff;
    if (op_ == "scale") {
      return check_each_element<1>(evidence, 1, [=](double a) {
        return Expected{3 * a, roundoff * std::abs(3 * a)};
      });
    }
    // A fused triad and an unfused one differ by the rounding of 3b, and the reference is either.
    const double times = op_ == "triad" ? 3 : 1;
    return check_each_element<2>(evidence, 2, [=](double a, double b) {
      return Expected{a + times * b, 2 * roundoff * (std::abs(a) + std::abs(times * b))};
    });
  }

 private:
  assay_dtype dtype_;
  std::string op_;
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
