// The cores' clocks, and the policy that sets them.
#pragma once

#include <map>

#include "cpus.hpp"
#include "polling/polled_sensors.hpp"

namespace assay::sensors {

class CoreClocks {
 public:
  explicit CoreClocks(const Cpus& cpus);

  Reading highest_mhz() const { return highest_mhz_; }
  /// The mean over a few of `busiest`. An idle core's clock says nothing about the work.
  Reading current_mhz(const Cpus& busiest);

 private:
  Reading highest_mhz_;
  std::map<uint32_t, SystemFile> current_;
};

/// Looks at every CPU's governor at first, and then at a few in turn.
class Governors {
 public:
  explicit Governors(Cpus cpus);

  Words warnings();

 private:
  Cpus cpus_;
  Words warning_of_;  ///< For each of them; empty if there is none.
  size_t next_ = 0;
};

}  // namespace assay::sensors
