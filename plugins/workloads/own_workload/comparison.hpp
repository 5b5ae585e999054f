// Compares one output with the reference's answer, within its tolerance.
#pragma once

#include "problem_spec.hpp"
#include "wide_tensor.hpp"

namespace assay::own {

/// The median of those that are not zero: a few huge answers would make a mean hide the small ones.
double usual_magnitude(std::span<const double> values);

class Comparison {
 public:
  /// What is compared: the kernel's output, or what a kernel that does no work would leave.
  enum class Subject { output, zeros, input };

  /// `default_share` is the relative tolerance of a real output that states none.
  Comparison(const Evidence& evidence, size_t index, const TensorSpec& output,
             const WideTensor& answer, double default_share);

  /// For inputs that the user did not choose, on which correct code may lose digits that the
  /// tolerance was never meant to cover, as exp(x) - 1 does near zero. The other patterns check
  /// precision. With `near_ties`, integers may depend on reals that f32 cannot tell apart.
  void allow_all_but_gross_errors(bool near_ties);
  /// Takes answers to be usually of this magnitude, if they are not of a greater one.
  void take_usual(double magnitude);
  /// Of `errors`, one for each element, finds the largest that its element's tolerance would
  /// refuse, and allows that much to every element. Returns false if there is none.
  bool allow_errors(std::span<const double> errors);

  /// Of the first `most` elements. Throws WrongElement.
  Checked check(Subject subject = Subject::output, uint64_t most = UINT64_MAX) const;
  bool would_pass(Subject subject) const;
  /// The largest difference between an element of the answer and the subject's.
  double distance_from(Subject subject) const;

 private:
  double bound_of(double value) const;
  /// Of that element of a floating-point answer; of its complex number, if it is a part of one.
  double magnitude_at(uint64_t index) const;
  void read(Subject subject, uint64_t first, uint64_t count, void* zeroed) const;
  std::vector<double> read_reals(Subject subject, uint64_t first, uint64_t count) const;
  Checked compare_reals(Subject subject, uint64_t count) const;
  template <class Stored>
  Checked compare_integers(Subject subject, uint64_t count) const;

  const Evidence& evidence_;
  size_t index_;
  const TensorSpec& tensor_;
  const WideTensor& answer_;
  Tolerance tolerance_;
  double usual_ = 0;
  double share_of_usual_ = 0;
  uint64_t integers_allowed_off_ = 0;
};

}  // namespace assay::own
