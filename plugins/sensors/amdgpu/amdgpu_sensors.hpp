// An AMD GPU, through the files of its PCI device.
#pragma once

#include "polling/gpu_processes.hpp"
#include "polling/pcie_errors.hpp"
#include "polling/polled_sensors.hpp"

namespace assay::sensors {

class AmdgpuSensors : public PolledSensors {
 public:
  explicit AmdgpuSensors(const Value& facts);

 private:
  void read_counters(Readings& readings) override;
  /// Sets the counters `kind`_corrected and `kind`_uncorrected.
  void read_error_counts(Readings& readings, SystemFiles& blocks, const std::string& kind);
  void read_clocks(Readings& readings);
  void read_state(Readings& readings);
  void read_slow_state(Readings& readings);

  SystemFolder device_;
  SystemFolder hwmon_;
  std::string kfd_id_;
  SystemFiles error_counts_;
  SystemFiles xgmi_counts_;
  PcieErrors pcie_;
  GpuProcesses gpu_processes_{{"/dev/kfd"}};
};

}  // namespace assay::sensors
