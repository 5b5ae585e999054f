// The patterns of input that a suite's own workload is checked on.
//
// The default fills are mild, as they are timed and must suit most references. An input for which
// the suite states no `fill` is also checked on what they leave out. Those are its stress patterns.
#pragma once

#include <vector>

#include "problem_spec.hpp"

namespace assay::own {

struct Pattern {
  enum class Kind { plain, varied, full_range, extremes, tiny };

  Kind kind = Kind::plain;
  std::vector<size_t> tensors{};  ///< Those that a stress pattern changes.
  uint64_t turn = 0;              ///< Among the patterns of extremes.

  bool is_stress() const { return !tensors.empty(); }
  /// Of a stress pattern.
  std::string name() const;
};

/// The first is the plain one. A `check` or an rms tolerance cannot be loosened for inputs that
/// its author did not choose. So the first gets only planted extremes within the default range, and
/// the second no stress pattern.
std::vector<Pattern> patterns_of(const ProblemSpec& spec);

/// Extremes are planted in each row. Rows too short to hold them count as one.
uint64_t row_length(const TensorSpec& tensor);

}  // namespace assay::own
