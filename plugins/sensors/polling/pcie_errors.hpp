// What Linux's Advanced Error Reporting has counted on a card's PCIe link.
#pragma once

#include <string>
#include <vector>

#include "sysfs/system_file.hpp"

namespace assay::sensors {

/// An error is counted by the end that receives it, so these are of the card and of the port above
/// it. There are no counts where the firmware keeps AER to itself, as in most virtual machines.
class PcieErrors {
 public:
  /// With an empty address it has no counts.
  explicit PcieErrors(const std::string& pci_address);

  sysfs::Reading corrected();
  sysfs::Reading uncorrected();

 private:
  sysfs::SystemFiles corrected_;
  sysfs::SystemFiles uncorrected_;
};

}  // namespace assay::sensors
