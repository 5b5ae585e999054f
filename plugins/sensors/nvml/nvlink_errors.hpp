// The errors of all of a card's NVLinks together.
#pragma once

#include <vector>

#include "api.hpp"
#include "sysfs/system_file.hpp"

namespace assay::sensors {

class NvlinkErrors {
 public:
  struct Counts {
    sysfs::Reading corrected;
    sysfs::Reading uncorrected;
  };

  /// Learns which counters the card has, so that `read` asks for no others.
  NvlinkErrors(const nvml::Api& api, nvml::Device card);

  /// They never fall, though a link may go down or have its counters reset.
  Counts read();

 private:
  struct Tally {
    double last = 0;
    double total = 0;
  };

  const nvml::Api& api_;
  nvml::Device card_;
  std::vector<nvml::FieldValue> fields_;
  std::vector<Tally> tallies_;  ///< One for each field.
};

}  // namespace assay::sensors
