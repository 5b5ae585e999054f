// The host's processors, whichever backend drives them.
#pragma once

#include "contention.hpp"
#include "cpufreq.hpp"
#include "rapl.hpp"
#include "thermal.hpp"

namespace assay::sensors {

class ProcessorSensors : public PolledSensors {
 public:
  explicit ProcessorSensors(const Value& facts);

 private:
  void read_counters(Readings& readings) override;

  Cpus cpus_;
  Contention contention_{cpus_};
  CoreClocks clocks_{cpus_};
  Governors governors_{cpus_};
  ThrottleCounts throttling_{cpus_};
  PackageEnergy energy_;
  SystemFiles thermometers_ = find_thermometers();
  SystemFiles fans_ = find_fans();
  SystemFile memory_{system_path("/proc/meminfo")};
  SystemFiles corrected_;
  SystemFiles uncorrected_;
};

}  // namespace assay::sensors
