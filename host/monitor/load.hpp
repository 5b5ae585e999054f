// One workload on several devices at once.
#pragma once

#include <list>

#include "host/monitor/device_load.hpp"

namespace assay::host {

inline constexpr double usual_max_temperature_c = 100;

class Load {
 public:
  enum class OnFault { stop_all, go_on };

  Load(const std::vector<Candidates>& devices, double max_temperature_c,
       OnFault on_fault = OnFault::stop_all);

  /// Waits until a worker or `descriptor` has something to say, for at most `wait`, and moves each
  /// device on.
  void advance(double intensity, Duration wait, int descriptor = -1);
  void take(const std::vector<Reading>& readings);
  void stop();

  const std::list<DeviceLoad>& devices() const { return devices_; }
  std::vector<int> worker_ids();
  bool is_preparing() const { return any_in(DeviceLoad::Phase::preparing); }
  bool has_ended() const;
  /// The first device that went wrong, or null.
  const DeviceLoad* fault() const;

 private:
  bool any_in(DeviceLoad::Phase phase) const;
  std::vector<Worker*> workers();

  std::list<DeviceLoad> devices_;
  double max_temperature_c_;
  OnFault on_fault_;
};

}  // namespace assay::host
