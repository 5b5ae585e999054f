// A PCI bus that is only folders and links, laid out as in sysfs.
#pragma once

#include <cstdlib>
#include <vector>

#include <unistd.h>

#include "tests/support/program.hpp"

namespace assay::test {

struct PciFunction {
  std::string address;
  std::string vendor;
  std::string best_speed;
  std::string lanes;
};

/// Backends and sensors see it in place of the machine's while it lives.
class Bus {
 public:
  Bus() { setenv("ASSAY_SYSTEM_ROOT", root_.path().c_str(), 1); }
  Bus(const Bus&) = delete;
  Bus& operator=(const Bus&) = delete;
  ~Bus() { unsetenv("ASSAY_SYSTEM_ROOT"); }

  /// From a root port down to a GPU. All are at rest, and so at their lowest speed.
  void plug(const std::vector<PciFunction>& chain) const {
    root_.write("sys/bus/pci/devices/.keep", "");
    std::string folder = "devices/pci0000:00";
    for (const PciFunction& each : chain) {
      folder += "/" + each.address;
      root_.write("sys/" + folder + "/vendor", each.vendor + "\n");
      const std::string link = root_.path("sys/bus/pci/devices/" + each.address);
      unlink(link.c_str());
      if (symlink(("../../../" + folder).c_str(), link.c_str()) != 0) std::abort();
      put(each.address, "max_link_speed", each.best_speed);
      put(each.address, "current_link_speed", "2.5 GT/s PCIe");
      put(each.address, "max_link_width", "16");
      put(each.address, "current_link_width", each.lanes);
    }
  }

  void put(const std::string& address, const std::string& name, const std::string& text) const {
    root_.write("sys/bus/pci/devices/" + address + "/" + name, text + "\n");
  }

 private:
  Scratch root_;
};

}  // namespace assay::test
