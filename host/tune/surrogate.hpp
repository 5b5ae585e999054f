// A guess at the time of settings that were not tried, from those that were: a Gaussian process, in
// which two settings are alike as far as their knobs are.
#pragma once

#include <array>
#include <set>
#include <span>
#include <vector>

#include "host/plan/knobs.hpp"

namespace assay::host {

struct Observation {
  Point point;
  double time_ns = 0;  ///< Infinite if it gave none.
};

class Surrogate {
 public:
  /// A knob whose values are all numbers must have them in ascending order.
  explicit Surrogate(const KnobSpace& space);

  /// Needs one with a time. Each call also learns a little more of which knobs matter.
  void fit(std::vector<Observation> observations);
  /// By how much the setting is expected to beat the best so far; only the order of these counts.
  double promise(const Point& point) const;

  /// Of every setting that is tried, as `fit` keeps only some.
  void note_pairs(const Point& point);
  void forget_pairs() { pairs_.clear(); }
  /// Higher for more pairs of values that were never tried together, of the knobs that matter most;
  /// and then for a faster guess.
  double novelty(const Point& point) const;

 private:
  /// Its likeness to each known setting, whitened.
  std::vector<double> column_of(const Point& point) const;

  double likeness(const Point& one, const Point& other) const;
  /// Sets `factor_` and `whitened_`, and returns the logarithm of the scores' likelihood.
  double factorise();
  /// Solves in place with the first rows of the factor.
  void whiten(std::span<double> column) const;
  void reconsider(double& setting, double least, double most, double& likelihood);

  std::vector<double>
      steps_;  ///< For each knob: from one value to the next, or 0 without an order.
  std::vector<double> weights_;  ///< For each knob: how much it matters.
  double noise_ = 0.03;
  size_t next_knob_ = 0;
  std::set<std::array<size_t, 4>> pairs_;  ///< A knob and its value, twice.

  std::vector<Point> points_;
  std::vector<double> scores_;  ///< Their mean is 0 and their deviation 1; the least is first.
  std::vector<std::vector<double>> factor_;  ///< Cholesky's, of the points' likenesses.
  std::vector<double> whitened_;             ///< The scores.
};

}  // namespace assay::host
