// One workload kept running on several devices at once, for `load`, `top` and a suite's soak.
#pragma once

#include <list>

#include "host/run/device_load.hpp"

namespace assay::host {

inline constexpr double usual_max_temperature_c = 100;

class Load {
 public:
  enum class OnFault { stop_all, go_on };

  /// It has the pool to itself while it lives, and starts with fresh workers.
  Load(WorkerPool& pool, const std::vector<Candidates>& devices, double max_temperature_c,
       OnFault on_fault = OnFault::stop_all);
  Load(const Load&) = delete;
  Load& operator=(const Load&) = delete;
  ~Load() { pool_.dismiss(); }

  /// Until `length` has passed with every device prepared, or a signal has come, and then until the
  /// last checks are made. `tick` is told how long it has run. Returns for how long this process
  /// was suspended, as by Ctrl-Z, which it has made up for.
  Duration run_for(Duration length, double intensity, const std::function<void(Duration)>& tick);

  /// The same in steps. This waits until a worker or `descriptor` has something to say, for at most
  /// `wait`, and moves each device on.
  void advance(double intensity, Duration wait, int descriptor = -1);
  void take(const std::vector<Reading>& readings);
  void stop();

  const std::list<DeviceLoad>& devices() const { return devices_; }
  bool is_preparing() const { return count_in(DeviceLoad::Phase::preparing) > 0; }
  bool has_ended() const { return count_in(DeviceLoad::Phase::ended) == devices_.size(); }
  /// The first device that went wrong, or null.
  const DeviceLoad* fault() const;

 private:
  size_t count_in(DeviceLoad::Phase phase) const;

  WorkerPool& pool_;
  std::list<DeviceLoad> devices_;
  double max_temperature_c_;
  OnFault on_fault_;
};

/// A suite's `soak`, at full intensity. A fault ends only its own device's. Throws Interrupted.
void soak(WorkerPool& pool, const ParallelBatch& batch, const ParallelBatchObserver& ended,
          const WhileWaiting& while_waiting);

}  // namespace assay::host
