#include "long_sum.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include <assay/tally.hpp>

#include "whole_products.hpp"

namespace assay {

LongSum::LongSum(assay_dtype dtype, uint64_t n, size_t inputs)
    : dtype_(dtype), n_(n), inputs_(inputs) {
  // Partial sums in any other order make a random walk, which must stay exact in f32.
  const double level = std::min(precision_of(dtype).exact_up_to() / 4, 0x1p20 / root_of_n());
  top_level_ = std::bit_floor(static_cast<uint32_t>(std::max(level, 4.0)));
}

void LongSum::fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const {
  if (pattern == 0) {
    const bool may_overflow = dtype_ == ASSAY_F16 && into.tensor == 0;
    fill_random(into, dtype_, seed, Uniform{may_overflow ? std::min(1.0, 8192 / root_of_n()) : 1});
  } else if (into.tensor == 1) {
    fill_random(into, dtype_, seed, Integers{});
  } else {
    fill_steps(seed, into);
  }
}

Checked LongSum::check(const Evidence& evidence) const {
  constexpr uint64_t chunk = 64 * piece;
  std::vector<Part> parts(ceil_div(n_, chunk));
  evidence.parallel(parts.size(), [&](uint64_t task) {
    parts[task] = add_up(evidence, task * chunk, std::min(n_, (task + 1) * chunk));
  });
  const double sum = sum_of(parts.size(), [&](uint64_t i) { return parts[i].sum; });
  const double magnitudes = sum_of(parts.size(), [&](uint64_t i) { return parts[i].magnitudes; });
  const double tolerance = evidence.pattern() == 0 ? sum_tolerance(computed_in(dtype_)) : 0;
  return check_one_element(evidence, inputs_, {sum, tolerance * magnitudes});
}

LongSum::Part LongSum::add_up(const Evidence& evidence, uint64_t first, uint64_t end) const {
  std::array<double, piece> x;
  std::array<double, piece> y;
  y.fill(1);
  Part part;
  for (; first < end; first += piece) {
    const uint64_t count = std::min(piece, end - first);
    evidence.input(0, first, {x.data(), count});
    if (inputs_ == 2) evidence.input(1, first, {y.data(), count});
    part.sum += dot(x.data(), y.data(), count);
    part.magnitudes += absolute_dot(x.data(), y.data(), count);
  }
  return part;
}

/// Levels are odd and even by turns, so neighbours differ. The two ends lie beyond all the
/// others, so no head or tail sums to zero.
void LongSum::make_levels(const Random& random, uint64_t first, uint64_t count,
                          double* levels) const {
  const auto half = static_cast<int32_t>(top_level_ / 2);
  random.generate(first, count, levels, [=, mask = top_level_ - 1](uint32_t word) {
    return static_cast<int32_t>((word & mask) | 1U) - half;
  });
  for (uint64_t i = first % 2; i < count; i += 2) levels[i] *= 2;
  if (dtype_ == ASSAY_F32 && top_level_ < spike) add_spikes(random, first, count, levels);
  const auto end = [&](uint64_t which) {
    return static_cast<double>(top_level_ + random.choose(which, top_level_));
  };
  if (first == 0) levels[0] = -end(0);
  if (first + count == n_ + 1) levels[count - 1] = end(1);
}

/// A long sum's levels are so low that TF32 or f16 would hold every step, and its bound on reals
/// hides their rounding. So 16 levels stand high enough to need 16 bits.
void LongSum::add_spikes(const Random& random, uint64_t first, uint64_t count,
                         double* levels) const {
  const uint64_t period = n_ / 16;
  for (uint64_t at = round_up(first, period) - first; at < count; at += period) {
    levels[at] += 2.0 * static_cast<double>(spike + random.choose(first + at, spike));
  }
}

/// With two inputs the second is signs, which are put into the first as well to cancel.
void LongSum::fill_steps(uint64_t seed, const assay_elements& into) const {
  std::array<double, piece + 1> levels;
  std::array<double, piece> steps;
  for (uint64_t done = 0; done < into.count; done += piece) {
    const uint64_t count = std::min(piece, into.count - done);
    const uint64_t first = into.first + done;
    make_levels(Random(seed, 0), first, count + 1, levels.data());
    if (inputs_ == 2) {
      fill_random({sizeof into, 1, first, count, steps.data()}, ASSAY_F64, seed, Integers{});
    } else {
      std::fill_n(steps.begin(), count, 1);
    }
    for (uint64_t i = 0; i < count; ++i) steps[i] *= levels[i + 1] - levels[i];
    encode(dtype_, {steps.data(), count},
           static_cast<char*>(into.data) + done * dtype_bytes(dtype_));
  }
}

}  // namespace assay
