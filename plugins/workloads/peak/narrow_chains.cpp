// Work for the matrix units of 8 and 4 bits: n independent chains, each a 16 x 16 matrix
// v += a b', `steps` times. Their instructions are up to 64 deep, and take both operands along the
// depth.
//
// The sums are exact, so the check is equality. Integers take their whole range. The fp8 units of
// Hopper and Ada keep only 13 bits of a sum, so there the terms are 1 or -1, and the steps few.
#include "chains.hpp"
#include "checking/narrow_inputs.hpp"

namespace assay::peak {
namespace {

class NarrowChains : public Problem {
 public:
  explicit NarrowChains(const PeakParams& peak)
      : steps_(peak.steps),
        is_fp8_(!is_integer(peak.dtype) && dtype_bits(peak.dtype) == 8),
        values_(is_fp8_ ? CodeTable(peak.dtype, [](uint8_t at) { return at % 2 * 2 - 1; })
                        : CodeTable::every_code(peak.dtype)) {
    const uint64_t most_steps = is_fp8_ ? 120 : 1024;
    if (steps_ > most_steps) {
      throw Invalid("steps is more than the matrix units' sums can count; make it at most " +
                    std::to_string(most_steps));
    }
    const assay_dtype sums = is_integer(peak.dtype) ? ASSAY_I32 : ASSAY_F32;
    tensors = {make_tensor("x", ASSAY_ROLE_IN, sums, {peak.n, side, side}),
               make_tensor("a", ASSAY_ROLE_IN, peak.dtype, {side, depth}),
               make_tensor("b", ASSAY_ROLE_IN, peak.dtype, {side, depth}),
               make_tensor("y", ASSAY_ROLE_OUT, sums, {peak.n, side, side})};
    flops = product({2 * side * side * depth, peak.n, steps_});
    read_bytes = write_bytes = dense_bytes(tensors[x_tensor]);
    arithmetic = peak.dtype;
    ceiling = ASSAY_CEILING_ARITHMETIC;
  }

  void fill(uint64_t /*pattern*/, uint64_t seed, const assay_elements& into) const override {
    if (into.tensor != x_tensor) return values_.fill(into, seed);
    fill_whole(into, tensors[x_tensor].dtype, seed, Integers{128});
  }

  Checked check(const Evidence& evidence) const override {
    return check_matrix_chains(evidence, steps_, /*trans_b=*/true);
  }

 private:
  static constexpr uint64_t side = 16;
  static constexpr uint64_t depth = 64;

  uint64_t steps_;
  bool is_fp8_;
  CodeTable values_;
};

}  // namespace

std::unique_ptr<Problem> narrow_chains(const PeakParams& peak) {
  return std::make_unique<NarrowChains>(peak);
}

}  // namespace assay::peak
