// The processors' temperature and fan, and whether heat or power holds their clock down.
#pragma once

#include "cpus.hpp"
#include "polling/polled_sensors.hpp"

namespace assay::sensors {

/// The sensors that are known to be on a processor. A board's or a disk's would mislead.
SystemFiles find_thermometers();
SystemFiles find_fans();

Reading hottest_c(SystemFiles& thermometers);

/// Intel's processors count the times that they throttle. Others say nothing.
class ThrottleCounts {
 public:
  explicit ThrottleCounts(const Cpus& cpus);

  /// The causes whose count has risen since the last reading.
  void read(Readings& readings);

 private:
  struct Cause {
    const char* word;
    const char* warning;
    SystemFiles counters;
    Reading last = total(counters);
  };

  std::vector<Cause> causes_;
};

}  // namespace assay::sensors
