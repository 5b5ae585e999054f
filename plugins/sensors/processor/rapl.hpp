// The energy of all processor packages together, from powercap's RAPL zones.
#pragma once

#include "polling/polled_sensors.hpp"

namespace assay::sensors {

class PackageEnergy {
 public:
  PackageEnergy();

  /// Gives nothing until the counters have moved: a virtual machine may show some that never do.
  void read(TimePoint now, Readings& readings);

 private:
  struct Package {
    SystemFile counter;
    Reading range_j;  ///< Where the counter wraps around.
    Reading last_j{};
  };

  /// False if some package cannot be read now.
  bool accumulate(TimePoint now);

  std::vector<Package> packages_;
  double energy_j_ = 0;
  TimePoint last_{};
  std::optional<std::pair<TimePoint, double>> power_since_;
  Reading power_w_;
};

}  // namespace assay::sensors
