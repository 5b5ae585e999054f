// The energy of all processor packages together, from powercap's RAPL zones.
#pragma once

#include "sensing/readings.hpp"

namespace assay::sensing {

class PackageEnergy {
 public:
  PackageEnergy();

  /// Gives nothing until the counters have moved: a virtual machine may show some that never do.
  Readings read(Moment now);

 private:
  struct Package {
    SystemFile counter;
    Reading range_j;  ///< Where the counter wraps around.
    Reading last_j{};
  };

  /// False if some package cannot be read now.
  bool accumulate(Moment now);

  std::vector<Package> packages_;
  double energy_j_ = 0;
  Moment last_{};
  std::optional<std::pair<Moment, double>> power_since_;
  Reading power_w_;
};

}  // namespace assay::sensing
