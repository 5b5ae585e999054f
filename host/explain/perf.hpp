// Where a worker spends its time, by Linux's perf.
#pragma once

#include "host/explain/evidence.hpp"

namespace assay::host {

/// Its functions throw Unavailable with the reason if perf is not installed, or fails.
class PerfRecording {
 public:
  /// Makes sure that perf can record to a new file in `folder`.
  explicit PerfRecording(const std::string& folder);

  const std::string& file() const { return file_; }
  /// The command that is to start the worker.
  Words wrapper() const;

  /// After the worker has ended. The hottest come first. Only the samples in `own_libraries` get
  /// their lines, as perf takes many seconds to look for them in a large library.
  std::vector<HotSpot> hot_spots(const TimedSpan& span, const Words& own_libraries) const;
  /// That function's instructions, each with its share of the samples.
  std::string annotation(const HotSpot& spot) const;

 private:
  std::string file_;
};

/// One for each sample that `perf script` printed for `hot_spots`.
std::vector<HotSpot> read_perf_script(const std::string& script);

}  // namespace assay::host
