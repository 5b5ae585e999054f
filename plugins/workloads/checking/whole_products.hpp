// Sums of products of whole numbers: exact in any order, so that one lost term shows.
#pragma once

#include <array>
#include <cmath>

#include <assay/random.hpp>

namespace assay {

/// Inputs for both sides of sums of `depth` products, small or sparse enough that an output of
/// `out_dtype` tells each sum from its neighbours. `sign` is as in Integers.
Integers whole_factors(uint64_t depth, assay_dtype out_dtype, int sign = 0);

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
