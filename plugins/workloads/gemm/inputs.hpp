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
  /// Of a quantised problem: one term, from every finite code of a narrow type.
  codes,
  /// Integers at the ends of their range, whose sums saturate or wrap in too few bits.
  extremes,
  /// Terms that pile up and then cancel, so that d is small and shows what a narrow sum lost.
  cancelling,
  /// They show every term. The host runs the last pattern again with new inputs.
  integers
};

std::vector<Pattern> patterns_of(const Gemm& gemm);

/// Whole numbers for one of the operands, whose sums d can hold.
void fill_whole_operand(const Gemm& gemm, uint64_t seed, const assay_elements& into);

/// Of any tensor but the offsets. It makes a quantised problem's operands and scales for `one_term`
/// alone.
void fill_input(const Gemm& gemm, Pattern pattern, uint64_t seed, const assay_elements& into);

}  // namespace assay::gemm
