// How many of a GPU's processes are not assay's.
#pragma once

#include "polled_sensors.hpp"

namespace assay::sensors {

/// A driver lists processes by their ids outside any container. Inside one those ids mean nothing,
/// so there they are only counted, against those of ours that have the driver open.
class GpuProcesses {
 public:
  /// A process that uses the GPU has a file open whose path starts with one of `device_files`.
  explicit GpuProcesses(Words device_files);

  /// A process counts once it has been listed twice in a row: a worker of ours that is starting or
  /// ending may be in one list and not in the other.
  size_t count_others(ProcessIds listed, const ProcessIds& ours);
  /// Of that count, the workers of assay that were ended and hang in the driver. Such a one is a
  /// sign of a bad card, and not of another program.
  size_t stuck_workers() const { return stuck_workers_; }

 private:
  bool may_use_gpu(int64_t process) const;

  Words device_files_;
  bool ids_are_ours_;
  ProcessIds last_listed_;
  size_t last_ours_on_gpu_ = 0;
  size_t stuck_workers_ = 0;
};

}  // namespace assay::sensors
