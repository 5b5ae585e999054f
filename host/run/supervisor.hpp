// Running cases: the order of their rounds, and what is told of each.
#pragma once

#include <functional>
#include <span>

#include "host/run/progress.hpp"
#include "host/run/worker_pool.hpp"

namespace assay::host {

using RoundObserver = std::function<void(const PlannedCase&, const Round&)>;

/// What a journal holds already of a case.
struct ResumeState {
  uint64_t rounds = 0;
  bool has_ended = false;  ///< It went badly, or was skipped.
};

/// How a run goes through its groups.
struct RunOptions {
  Pace pace = Pace::in_turn;
  std::map<uint64_t, ResumeState> resume_states{};  ///< By a case's index.

  ResumeState resume_state_of(const PlannedCase& planned) const;
};

/// Runs one parallel batch at a time, and tells `finished` of each round. Its functions throw
/// Interrupted.
class Supervisor {
 public:
  /// The progress bar ends at `rounds`.
  Supervisor(uint64_t rounds, const std::vector<SensorsOffer>& sensors, RoundObserver finished,
             Duration sensor_interval = usual_sensor_interval)
      : finished_(std::move(finished)), progress_(rounds), pool_(sensors, sensor_interval) {}

  /// Passes over the groups once for each round, in new workers each time, so that a case's rounds
  /// are spread over the run. A soak keeps its place: all before it ends first. A case that ends
  /// badly is not run again. Returns the others.
  std::vector<const PlannedCase*> run(std::span<const CaseGroup> groups,
                                      const RunOptions& options = {});
  /// The round `number` of each of a group's cases, in new workers. Removes those that end badly.
  void run_pass(std::vector<const PlannedCase*>& running, uint64_t number);
  /// `number` counts the case's rounds from 0.
  Round run_round(const PlannedCase& planned, uint64_t number = 0);
  /// Tells of a round that it did not run itself.
  void record(const PlannedCase& planned, const Round& round) const;

  WorkerPool& pool() { return pool_; }
  Progress& progress() { return progress_; }

 private:
  /// Records the cases that need no worker, and returns those that have not ended.
  std::vector<const PlannedCase*> admit(const CaseGroup& group, const RunOptions& options);
  std::vector<const PlannedCase*> run_passes(std::span<const CaseGroup> groups,
                                             const RunOptions& options);
  /// One round of those of a group that are `running`. Removes those that end badly.
  void run_turn(std::vector<const PlannedCase*>& running, uint64_t number,
                const RunOptions& options);
  std::vector<Round> run_batch(const ParallelBatch& batch, uint64_t number);

  RoundObserver finished_;
  Progress progress_;
  WorkerPool pool_;
};

uint64_t count_rounds(const Plan& plan);

/// Without sensors.
void run_plan(const Plan& plan, const RoundObserver& finished);

}  // namespace assay::host
