// An NVIDIA GPU, or one MIG instance of it.
#pragma once

#include "api.hpp"
#include "nvlink_errors.hpp"
#include "polling/gpu_processes.hpp"
#include "polling/pcie_errors.hpp"
#include "polling/polled_sensors.hpp"
#include "xid.hpp"

namespace assay::sensors {

class NvmlSensors : public PolledSensors {
 public:
  explicit NvmlSensors(const Value& facts);

 private:
  /// Keeps NVML started. It opens the library only if the device may be NVIDIA's.
  struct Session {
    explicit Session(const Value& facts);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();
  };

  void find(const Value& facts);
  void read_counters(Readings& readings) override;
  void read_clocks(Readings& readings) const;
  void read_state(Readings& readings);
  void read_links(Readings& readings);
  void read_processes(Readings& readings);

  Session session_;
  nvml::Device card_ = nullptr;
  /// What has our memory and processes: the card, or the instance. Null if that is not known.
  nvml::Device partition_ = nullptr;
  Reading max_clock_mhz_;
  std::optional<XidLog> xids_;
  std::optional<NvlinkErrors> nvlinks_;
  PcieErrors pcie_;
  GpuProcesses gpu_processes_{{"/dev/nvidia", "/dev/dxg"}};
};

}  // namespace assay::sensors
