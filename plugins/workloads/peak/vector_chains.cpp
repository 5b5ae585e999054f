// Work for vector units: n independent chains, each v = v * a + b, `steps` times.
//
// a and b come from a tensor, so no compiler can shorten a chain. Both patterns are exact in the
// type, fused or not, and have a closed form, so the check is equality and costs one pass.
#include <array>

#include <assay/tally.hpp>

#include "chains.hpp"

namespace assay::peak {
namespace {

class VectorChains : public Problem {
 public:
  explicit VectorChains(const PeakParams& peak) : dtype_(peak.dtype), steps_(peak.steps) {
    const auto countable = static_cast<uint64_t>(precision_of(dtype_).exact_up_to());
    if (steps_ > countable) {
      throw Invalid("steps is more than " + dtype_name(dtype_) + " can count; make it at most " +
                    std::to_string(countable));
    }
    tensors = {make_tensor("x", ASSAY_ROLE_IN, dtype_, {peak.n}),
               make_tensor("coefficients", ASSAY_ROLE_IN, dtype_, {2}),
               make_tensor("y", ASSAY_ROLE_OUT, dtype_, {peak.n})};
    flops = product({2, peak.n, steps_});
    read_bytes = write_bytes = dense_bytes(tensors[0]);
    arithmetic = dtype_;
    ceiling = ASSAY_CEILING_ARITHMETIC;
    patterns = pattern_count;
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    if (pattern == swinging) {
      fill_random(into, dtype_, seed, OnGrid{2 * precision_of(dtype_).roundoff});
      if (into.tensor == 1) plant(into, dtype_, 0, -1);
    } else {
      // Counting starts below zero, so that one step too many still fits the type.
      fill_random(into, dtype_, seed, into.tensor == 0 ? Integers{128, -1} : Integers{1, 1});
    }
  }

  Checked check(const Evidence& evidence) const override {
    std::array<double, 2> coefficients{};
    evidence.input(1, 0, coefficients);
    const double b = coefficients[1];
    const bool counts = coefficients[0] == 1;
    const double odd = static_cast<double>(steps_ % 2);
    const double times = counts ? 1 : 1 - 2 * odd;
    const double plus = b * (counts ? static_cast<double>(steps_) : odd);
    return check_each_element<1>(evidence, 2, [=](double x) { return Expected{times * x + plus}; });
  }

 private:
  enum Pattern : uint64_t {
    swinging,  ///< a = -1: v swings between two numbers that use all of the type's digits.
    counting,  ///< a = b = 1: v counts the steps.
    pattern_count
  };

  assay_dtype dtype_;
  uint64_t steps_;
};

}  // namespace

std::unique_ptr<Problem> vector_chains(const PeakParams& peak) {
  return std::make_unique<VectorChains>(peak);
}

}  // namespace assay::peak
