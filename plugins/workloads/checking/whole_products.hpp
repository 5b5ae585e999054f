// Sums of products of whole numbers: exact in any order, so that one lost term shows.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include <assay/random.hpp>

namespace assay {

/// Inputs for both sides of sums of `depth` products, small or sparse enough that an output of
/// `out_dtype` tells each sum from its neighbours. `sign` is as in Integers.
inline Integers whole_factors(uint64_t depth, assay_dtype out_dtype, int sign = 0) {
  // Room is left for scaling the sum, which may round it, and for adding to it.
  const double room = std::min(precision_of(out_dtype).exact_up_to() / 2, 0x1p19);
  const auto terms = static_cast<double>(depth);
  const auto density_for = [&](double most) { return std::sqrt(std::min(most / terms, 1.0)); };
  if (sign == 0) {
    const double most_terms = room * room / 64;  // A random walk, given 8 deviations.
    if (terms * 64 <= most_terms) return {.largest = 4};
    return {.density = density_for(most_terms)};
  }
  // Terms of one sign pile up, and so do their roundings if each is scaled before it is added,
  // which only a short sum keeps small.
  const auto up_to = [&](uint32_t largest) {
    const double mean = (largest + 1) / 2.0;
    return Integers{largest, sign, density_for(std::min(room / 2 / (mean * mean), 1024.0))};
  };
  // With no signs to tell one row from another, zeros or magnitudes must.
  if (up_to(1).density <= 0.5) return up_to(1);
  return terms <= 256 && up_to(4).density == 1 ? up_to(4) : up_to(2);
}

/// Partial sums side by side let the loop vectorise without any licence to reorder.
template <class Term>
double sum_of(uint64_t count, const Term& term) {
  std::array<double, 8> lanes{};
  uint64_t i = 0;
  for (; i + lanes.size() <= count; i += lanes.size()) {
    for (size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] += term(i + lane);
  }
  double sum = 0;
  for (; i < count; ++i) sum += term(i);
  for (const double lane : lanes) sum += lane;
  return sum;
}

inline double dot(const double* x, const double* y, uint64_t count) {
  return sum_of(count, [=](uint64_t i) { return x[i] * y[i]; });
}

/// The sum of the products' magnitudes, which bounds are shares of.
inline double absolute_dot(const double* x, const double* y, uint64_t count) {
  return sum_of(count, [=](uint64_t i) { return std::abs(x[i] * y[i]); });
}

}  // namespace assay
