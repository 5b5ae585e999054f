// The problem that `peak` poses for each kind of unit, and the inputs that both use.
#pragma once

#include <memory>

#include <assay/random.hpp>
#include <assay/workload.hpp>

#include "params/peak.hpp"

namespace assay::peak {

/// The tensors of the matrix units' problems.
constexpr size_t x_tensor = 0, a_tensor = 1, b_tensor = 2, y_tensor = 3;

std::unique_ptr<Problem> vector_chains(const PeakParams& peak);
std::unique_ptr<Problem> matrix_chains(const PeakParams& peak);
std::unique_ptr<Problem> narrow_chains(const PeakParams& peak);

/// Checks y[i] = x[i] + steps a b, where each y[i] is 16 x 16. With `trans_b`, b lies as a does.
Checked check_matrix_chains(const Evidence& evidence, uint64_t steps, bool trans_b);

/// Random multiples of `spacing` from -1 to 1, or from 0, which can use all of a type's digits. The
/// difference of two is exact, if the type holds those up to 2.
struct OnGrid {
  double spacing;
  bool both_signs = true;

  template <class Real>
  Real operator()(uint32_t word, Real /*type*/) const {
    const auto steps = static_cast<int64_t>(Uniform{1 / spacing}(word, double{}));
    return static_cast<Real>(static_cast<double>(both_signs ? steps : std::abs(steps)) * spacing);
  }
};

}  // namespace assay::peak
