// The host's processors, whichever backend drives them.
#pragma once

#include "contention.hpp"
#include "cpufreq.hpp"
#include "rapl.hpp"
#include "thermal.hpp"

namespace assay::sensing {

class ProcessorWatch : public TimedWatch {
 public:
  explicit ProcessorWatch(const Value& facts);

  Readings read_at(Moment now, const ProcessIds& ours) override;

 private:
  Readings read_state();
  Readings read_slow_state();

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
  Rising all_corrected_;
  Rising all_uncorrected_;

  PacedReadings clock_{40ms};
  PacedReadings use_{240ms};
  PacedReadings state_{240ms};
  PacedReadings slow_state_{990ms};
};

}  // namespace assay::sensing
