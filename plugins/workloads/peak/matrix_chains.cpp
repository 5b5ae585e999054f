// Work for matrix units: n independent chains, each a 16 x 16 matrix v += a b, `steps` times. Every
// vendor's instructions divide that product, which is 32 deep.
//
// Both patterns are exact in any order of adding, with rounding or truncation, so the check is
// equality. No input is negative: the matrix units of AMD's RDNA 3 are reported to add negative
// terms inexactly, even small whole ones.
#include <bit>
#include <vector>

#include <assay/tally.hpp>

#include "chains.hpp"

namespace assay::peak {
namespace {

class MatrixChains : public Problem {
 public:
  explicit MatrixChains(const PeakParams& peak) : peak_(peak) {
    if (peak_.steps > most_steps) {
      throw Invalid("steps is more than the matrix units' sums can count; make it at most " +
                    std::to_string(most_steps));
    }
    tensors = {make_tensor("x", ASSAY_ROLE_IN, computed_in(peak_.dtype), {peak.n, side, side}),
               make_tensor("a", ASSAY_ROLE_IN, peak_.dtype, {side, depth}),
               make_tensor("b", ASSAY_ROLE_IN, peak_.dtype, {depth, side}),
               make_tensor("y", ASSAY_ROLE_OUT, computed_in(peak_.dtype), {peak.n, side, side})};
    flops = product({2 * side * side * depth, peak.n, peak_.steps});
    read_bytes = write_bytes = dense_bytes(tensors[x_tensor]);
    arithmetic = peak_.is_tf32 ? ASSAY_TF32 : peak_.dtype;
    ceiling = ASSAY_CEILING_ARITHMETIC;
    patterns = pattern_count;
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    const assay_dtype dtype = tensors[into.tensor].dtype;
    if (pattern == whole) {
      fill_random(into, dtype, seed, Integers{into.tensor == x_tensor ? 128U : 4U, 1});
    } else if (into.tensor == b_tensor) {
      fill_random(into, dtype, seed, Integers{.density = 0});
      for (uint64_t column = 0; column < side; ++column) {
        plant(into, dtype, (column + column % 2 * side) * side + column, 1);
      }
    } else {
      // No sum reaches steps + 1, and the sums' type has the rest of its digits for fractions.
      const double finest = static_cast<double>(std::bit_ceil(peak_.steps + 1)) *
                            precision_of(computed_in(peak_.dtype)).roundoff;
      const double roundoff = precision_of(peak_.as_precise()).roundoff;
      fill_random(into, dtype, seed, OnGrid{std::max(finest, roundoff), false});
    }
  }

  Checked check(const Evidence& evidence) const override {
    return check_matrix_chains(evidence, peak_.steps, /*trans_b=*/false);
  }

 private:
  enum Pattern : uint64_t {
    whole,  ///< Dense small integers, which show every term of every step.
    fine,   ///< b picks one element of a for each sum, and a uses all the digits that it can.
    pattern_count
  };
  static constexpr uint64_t side = 16;
  static constexpr uint64_t depth = 32;
  /// A step adds at most 32 x 4 x 4, and f32 counts to 2^24.
  static constexpr uint64_t most_steps = 16384;

  PeakParams peak_;
};

}  // namespace

Checked check_matrix_chains(const Evidence& evidence, uint64_t steps, bool trans_b) {
  const uint64_t side = evidence.tensor(a_tensor).sizes[0];
  const uint64_t depth = evidence.tensor(a_tensor).sizes[1];
  std::vector<double> a(side * depth);
  std::vector<double> b(side * depth);
  evidence.input(a_tensor, 0, a);
  evidence.input(b_tensor, 0, b);
  std::vector<double> gain(side * side);
  for (uint64_t at = 0; at < gain.size(); ++at) {
    const uint64_t column = at % side;
    for (uint64_t k = 0; k < depth; ++k) {
      gain[at] += static_cast<double>(steps) * a[at / side * depth + k] *
                  b[trans_b ? column * depth + k : k * side + column];
    }
  }

  constexpr uint64_t chunk = 32768;
  const uint64_t elements = element_count(evidence.tensor(y_tensor));
  const auto compare = [&](uint64_t task, Tally& tally) {
    const uint64_t first = task * chunk;
    std::vector<double> x(std::min(chunk, elements - first));
    std::vector<double> y(x.size());
    evidence.input(x_tensor, first, x);
    evidence.output(y_tensor, first, y);
    for (uint64_t at = 0; at < x.size(); ++at) {
      tally.compare(first + at, y[at], {x[at] + gain[at % gain.size()]});
    }
  };
  return tally_in_parallel(evidence, y_tensor, ceil_div(elements, chunk), compare).verdict();
}

std::unique_ptr<Problem> matrix_chains(const PeakParams& peak) {
  return std::make_unique<MatrixChains>(peak);
}

}  // namespace assay::peak
