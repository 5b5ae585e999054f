// The search of one problem on one device, within its budget: screening, and then finals.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/results/journal.hpp"
#include "host/results/tunings.hpp"
#include "host/tune/evaluator.hpp"
#include "host/tune/options.hpp"

namespace assay::host {

/// Only the time in its own functions counts against its budget, so several may take turns.
class ProblemSearch {
 public:
  /// A guided search starts with the knobs of the nearest of the `known` records.
  ProblemSearch(const TuneOptions& options, Evaluator& evaluator,
                const std::vector<TuningRecord>& known);
  ProblemSearch(const ProblemSearch&) = delete;
  ProblemSearch& operator=(const ProblemSearch&) = delete;

  /// A case of this problem that an earlier run measured.
  void recall(const RecordedCase& recorded);
  /// Until that share of the budget is spent, or no candidate is left.
  void screen(double share);
  /// Holds the finals. The record lacks its id.
  SearchRecord finish();

  const std::vector<SolutionSpace>& solutions() const { return solutions_; }
  /// Each solution's best candidate so far.
  std::vector<TuningRecord> leaders() const;

  // For a search over several problems. They name a solution, as each problem has its own list.

  bool allows(const std::string& solution, const Value& knobs) const;
  bool has_tried(const std::string& solution, const Value& knobs) const;
  std::vector<Value> tried_of(const std::string& solution) const;
  bool has_budget(double share = 1) const;
  /// Screens the candidate, unless it has been. It must be allowed.
  double cost_for(const std::string& solution, const Value& knobs);
  /// It must have been screened.
  void make_finalist(const std::string& solution, const Value& knobs);

 private:
  class RunningClock;

  Duration elapsed() const;
  size_t place_of(const std::string& solution) const;
  std::optional<size_t> find(size_t solution, const Value& knobs) const;
  void seed(Search& search, const SolutionSpace& solution, const std::vector<TuningRecord>& known);
  Finals finals_within(std::optional<Duration> available) const;
  uint64_t tries_left() const;
  void screen_one(const Candidate& candidate);
  void note(const Candidate& candidate, const Round& round);
  void explain_untried();
  void hold_finals();

  const TuneOptions& options_;
  Evaluator& evaluator_;
  Duration spent_{};
  std::optional<Clock::time_point> running_since_;
  std::vector<SolutionSpace> solutions_;
  Screening screening_;
  Words seeds_;
  bool is_exhausted_ = false;
  bool was_in_finals_ = false;

  std::vector<Screened> screened_;
  std::vector<Value> knobs_;                                 ///< Of each of those.
  std::map<std::pair<size_t, std::string>, size_t> places_;  ///< By solution and knobs.
  /// For each solution, its latest round that was checked, as those of the finals are.
  std::map<size_t, Duration> checked_took_;
};

}  // namespace assay::host
