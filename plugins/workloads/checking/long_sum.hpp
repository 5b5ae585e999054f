// A whole tensor summed to one number: inputs for it, and its check.
#pragma once

#include <cmath>

#include <assay/random.hpp>
#include <assay/workload.hpp>

namespace assay {

/// The sum of one input of `n` elements, or of the products of two. It has two patterns.
///
/// A bound that passes an honest sum of millions of reals cannot see one of them lost, so the
/// second pattern is integers. Each is the step from one random level to the next: none is zero,
/// yet the total is only the last level less the first, which even bf16 holds exactly.
class LongSum {
 public:
  static constexpr uint64_t patterns = 2;

  LongSum(assay_dtype dtype, uint64_t n, size_t inputs);

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const;

  /// The output is the tensor after the inputs.
  Checked check(const Evidence& evidence) const;

 private:
  static constexpr uint64_t piece = 512;
  static constexpr uint64_t spike = 16384;

  struct Part {
    double sum = 0;
    double magnitudes = 0;
  };

  double root_of_n() const { return std::sqrt(static_cast<double>(n_)); }

  Part add_up(const Evidence& evidence, uint64_t first, uint64_t end) const;
  void make_levels(const Random& random, uint64_t first, uint64_t count, double* levels) const;
  void add_spikes(const Random& random, uint64_t first, uint64_t count, double* levels) const;
  void fill_steps(uint64_t seed, const assay_elements& into) const;

  assay_dtype dtype_;
  uint64_t n_;
  size_t inputs_;
  uint32_t top_level_;
};

}  // namespace assay
