// The progress bar, and its guess at the time that is left.
#pragma once

#include <string>

#include "host/system/clock.hpp"

namespace assay::host {

struct ProgressState {
  uint64_t done = 0;  ///< Rounds.
  uint64_t total = 0;
  Duration elapsed{};
  std::string current;
};

/// One line of less than `columns` columns.
std::string progress_line(const ProgressState& state, size_t columns);

/// Draws only on a terminal, and only at the log levels from `normal` on.
class Progress {
 public:
  explicit Progress(uint64_t rounds);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void begin(const std::string& id);
  void finish_round() { ++state_.done; }
  /// Rounds that will not be run after all.
  void drop_rounds(uint64_t count) { state_.total -= count; }
  /// Where that is known only as the run goes: how many are still to come.
  void expect_rounds(uint64_t count) { state_.total = state_.done + count; }
  void draw();

 private:
  ProgressState state_;
  bool is_shown_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point drawn_{};
};

}  // namespace assay::host
