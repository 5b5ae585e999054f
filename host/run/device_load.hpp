// The load on one device, as its supervisor sees it. No function waits.
#pragma once

#include "host/results/readings.hpp"
#include "host/run/worker_pool.hpp"
#include "host/worker/sustained.hpp"

namespace assay::host {

/// The cases of one device, to be tried in turn until one is not skipped.
using Candidates = std::vector<const PlannedCase*>;

class DeviceLoad {
 public:
  enum class Phase { preparing, running, finishing, ended };

  DeviceLoad(WorkerPool& pool, Candidates candidates);

  /// Takes the worker's answer, if it has one, and asks for the next step.
  void advance(double intensity);
  /// A new error of the device ends it, or fails it if it has just ended.
  void take(const Reading& reading);
  /// Whether it had a temperature, and has had none for some seconds.
  bool has_lost_temperature_sensor() const;
  /// It ends after the slice that it is on, and its last checks.
  void stop() { is_stopping_ = true; }
  /// It ends at once, as a failure.
  void abort(const std::string& cause);

  Phase phase() const { return phase_; }
  const PlannedCase& planned() const { return *candidates_[tried_]; }
  /// Until it has ended, as far as it has got.
  Round round() const;
  Status status() const { return round_.status; }

  /// Of the last slices: `busy`, and `gflops` or `gbps`.
  const Value& rates() const { return rates_; }
  uint64_t checks() const { return checks_; }

 private:
  void prepare();
  void hear(Slice slice, double intensity);
  void hear(Round round, double intensity);
  void note(const Slice& slice);
  void ask_for_more(double intensity);
  void end_with(Round round);

  WorkerPool& pool_;
  Candidates candidates_;
  size_t tried_ = 0;
  Phase phase_ = Phase::preparing;
  bool is_stopping_ = false;
  bool has_met_errors_ = false;
  Round round_;
  std::string started_ = utc_now();
  TimedSpan span_;
  Duration busy_{};
  uint64_t checks_ = 0;
  Slice recent_;  ///< Those since the rates were last set.
  Value rates_;
  std::optional<Duration> temperature_seen_;
  SensorSummary sensors_;
  Trace series_;
  Trace times_;
};

}  // namespace assay::host
