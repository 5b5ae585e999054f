#include "pcie_errors.hpp"

namespace assay::sensors {
namespace {

/// Each file has a line such as "BadTLP 2" for each kind of error, and then its total. An
/// unsupported request is software's doing, as is the advisory NonFatalErr that stands for one.
sysfs::Reading link_errors_in(sysfs::SystemFiles& files) {
  sysfs::Reading sum;
  for (sysfs::SystemFile& file : files) {
    const Words lines = split(file.bytes(), '\n');
    if (lines.empty()) return std::nullopt;
    for (const std::string& line : lines) {
      const size_t space = line.rfind(' ');
      if (space == std::string::npos) return std::nullopt;
      const std::string kind = line.substr(0, space);
      const sysfs::Reading count = sysfs::integer_of(line.substr(space + 1));
      if (!count) return std::nullopt;
      if (!kind.starts_with("TOTAL_") && kind != "UnsupReq" && kind != "NonFatalErr")
        sum = sum.value_or(0) + *count;
    }
  }
  return sum;
}

}  // namespace

PcieErrors::PcieErrors(const std::string& pci_address) {
  if (pci_address.empty()) return;
  const std::string card = system_path("/sys/bus/pci/devices/" + pci_address);
  const auto open_into = [&](sysfs::SystemFiles& files, const char* name) {
    for (const char* end : {"/", "/../"}) {
      if (sysfs::SystemFile file(card + end + name); file.is_open())
        files.push_back(std::move(file));
    }
  };
  open_into(corrected_, "aer_dev_correctable");
  open_into(uncorrected_, "aer_dev_nonfatal");
  open_into(uncorrected_, "aer_dev_fatal");
}

sysfs::Reading PcieErrors::corrected() { return link_errors_in(corrected_); }
sysfs::Reading PcieErrors::uncorrected() { return link_errors_in(uncorrected_); }

}  // namespace assay::sensors
