// What gives a search its costs: a device, or a recording of one.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/results/round.hpp"
#include "host/tune/finals.hpp"
#include "host/tune/screening.hpp"

namespace assay::host {

struct SolutionSpace {
  Case about;         ///< Without knobs.
  std::string model;  ///< Of the device.
  KnobSpace space;
  Search::Filter allows;
  SearchScope scope;
  uint64_t seed = 0;
};

/// For one problem on one device. It records every round. Its functions may throw Interrupted.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  /// The solutions that can be searched, in the order that a Candidate counts them. It records why
  /// the others cannot.
  virtual std::vector<SolutionSpace> open() = 0;

  /// How many candidates it wants to `prepare` while it screens another.
  virtual size_t lookahead() const { return 0; }
  virtual void prepare(const Candidate& /*candidate*/) {}

  /// `least_cost` is its solution's so far. `tries_left` is a guess, for showing progress.
  virtual Round screen(const Candidate& candidate, double least_cost, uint64_t tries_left) = 0;
  /// Records why a solution has no candidate.
  virtual void skip(size_t solution, const std::string& reason) = 0;
  /// Returns for each finalist whether all of its rounds went well.
  virtual std::vector<bool> hold_finals(const std::vector<Candidate>& finalists,
                                        const FinalsSchedule& schedule) = 0;
  /// Whether another round could give another cost, so that runners-up have a chance in the finals.
  virtual bool is_noisy() const { return true; }
  /// What each pass over the finalists takes before its first round.
  virtual Duration start_up() const { return {}; }
};

struct TuningProblem {
  Case about;  ///< Of any of its cases.
  std::unique_ptr<Evaluator> evaluator;
};

}  // namespace assay::host
