// A GEMM's patterns of input: which of them a problem needs, and their elements.
#pragma once

#include <vector>

#include <assay/workload.h>

#include "layout.hpp"

namespace assay::gemm {

enum class Pattern {
  reals,
  /// About 64 terms of a long sum are not zero, so its bound is that of a short one.
  sparse_reals,
  /// One term is not zero, so no bound hides what is done to c, the bias or the factors.
  one_term,
  /// They show every term. The host runs the last pattern again with new inputs.
  integers
};

std::vector<Pattern> patterns_of(const Gemm& gemm);

void fill_input(const Gemm& gemm, Pattern pattern, uint64_t seed, const assay_elements& into);

}  // namespace assay::gemm
