// Bayesian optimisation: a model of the costs so far, which picks the most promising setting.
#pragma once

#include <cmath>
#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "host/tune/features.hpp"
#include "host/tune/gaussian_process.hpp"

namespace assay::host {

/// It models the costs' ranks, so a cliff or a failure weighs no more than any other poor setting.
class Surrogate {
 public:
  explicit Surrogate(const KnobSpace& space);

  /// Says that a setting will be measured. Until then, others near it look less promising.
  void expect(const Point& point);
  /// The cost is infinite for a failure.
  void observe(const Point& point, double cost);

  /// Whether it has seen enough to be fitted.
  bool is_ready() const;
  /// Whether `fit` must be called before the functions after it.
  bool is_stale() const;
  /// Also drops the candidates.
  void fit();

  /// The best few settings, each once after a fit.
  std::vector<Point> take_new_leaders();
  bool is_candidate(const Point& point) const { return offered_.contains(point); }
  /// They must not have been expected or observed.
  void add_candidates(const std::vector<Point>& points);
  /// Nothing if no candidate is left.
  std::optional<Point> take_best_candidate();

  const Features& features() const { return features_; }

 private:
  struct Observation {
    Point point;
    double cost;
    bool has_led = false;
  };

  std::vector<float> scores() const;
  /// Which candidates come before all others. Null if none do.
  std::function<bool(const Point&)> preference() const;

  Features features_;
  std::vector<size_t> value_counts_;  ///< For each knob.
  GaussianProcess process_{features_.prior_weights()};
  std::vector<Observation> observations_;
  std::vector<Observation> modelled_;  ///< The process's first inputs. `pending_` are the others.
  std::deque<Point> pending_;
  std::vector<std::optional<Point>> candidates_;  ///< The process's; none for one that was taken.
  std::set<Point> offered_;
  size_t fitted_at_ = 0;  ///< How many had been observed; 0 if the process is out of step.

  double least_cost_ = INFINITY;
  size_t tries_without_gain_ = 0;
};

}  // namespace assay::host
