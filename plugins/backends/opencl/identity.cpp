#include "identity.hpp"

#include "common/identity.hpp"
#include "pcie/link.hpp"
#include "sysfs/system_file.hpp"

namespace assay::opencl {
namespace {

// Extensions' numbers are spelled here, as headers lack some.
constexpr cl_device_info uuid_khr = 0x106A;
constexpr cl_device_info pci_bus_info_khr = 0x410F;
constexpr cl_device_info capability_major_nv = 0x4000;
constexpr cl_device_info capability_minor_nv = 0x4001;
constexpr cl_device_info warp_size_nv = 0x4003;
constexpr cl_device_info pci_bus_nv = 0x4008;
constexpr cl_device_info pci_slot_nv = 0x4009;
constexpr cl_device_info pci_domain_nv = 0x400A;
constexpr cl_device_info topology_amd = 0x4037;
constexpr cl_device_info board_name_amd = 0x4038;
constexpr cl_device_info simds_per_unit_amd = 0x4040;
constexpr cl_device_info wavefront_width_amd = 0x4043;

std::string standard_address(const DeviceQuery& device) {
  const auto at = device.find<std::array<cl_uint, 4>>(pci_bus_info_khr);
  return at ? pci_text((*at)[0], (*at)[1], (*at)[2], (*at)[3]) : "";
}

/// NVIDIA does not document how the slot and the function are packed, so only 0 is certain.
std::string nvidia_address(const DeviceQuery& device) {
  const auto domain = device.find<cl_uint>(pci_domain_nv);
  const auto bus = device.find<cl_uint>(pci_bus_nv);
  if (!domain || !bus || device.find<cl_uint>(pci_slot_nv) != 0U) return {};
  return pci_text(*domain, *bus, 0, 0);
}

/// AMD leaves out the domain. It is certain if only one has a device of AMD's at that place.
std::string amd_address(const DeviceQuery& device) {
  struct Topology {
    cl_uint type;
    std::array<uint8_t, 17> unused;
    uint8_t bus, slot, function;
  };
  constexpr cl_uint on_pci = 1;
  const auto at = device.find<Topology>(topology_amd);
  if (!at || at->type != on_pci) return {};
  const std::string folder = system_path("/sys/bus/pci/devices/");
  Words fitting =
      sysfs::names_in(folder, "*" + pci_text(0, at->bus, at->slot, at->function).substr(4));
  std::erase_if(fitting, [&](const std::string& address) {
    return sysfs::text_in(folder + address + "/vendor") != "0x1002";
  });
  return fitting.size() == 1 ? fitting.front() : "";
}

/// Since Kepler a multiprocessor has four warp schedulers, except the P100's.
cl_uint nvidia_schedulers(const DeviceQuery& device) {
  const cl_uint major = device.find<cl_uint>(capability_major_nv).value_or(0);
  if (major < 3) return 0;
  return major == 6 && device.find<cl_uint>(capability_minor_nv) == 0U ? 2 : 4;
}

}  // namespace

bool DeviceQuery::has_extension(const std::string& name) const {
  return contains(split(find<std::string>(CL_DEVICE_EXTENSIONS).value_or(""), ' '), name);
}

Value identity_of(const DeviceQuery& device) {
  Value facts = Value::Map{};
  const auto set_if_known = [&](const char* name, const Value& fact) {
    if (!facts.has(name) && fact != Value(0) && fact != Value("")) facts.set(name, fact);
  };
  if (device.has_extension("cl_khr_device_uuid")) {
    using Uuid = std::array<uint8_t, 16>;
    const std::optional<Uuid> uuid = device.find<Uuid>(uuid_khr);
    // For AMD's cards, Mesa gives the address again, which other machines' cards have too.
    if (uuid && uuid != device.find<Uuid>(pci_bus_info_khr)) set_if_known("uuid", uuid_text(*uuid));
  }
  if (device.has_extension("cl_khr_pci_bus_info")) set_if_known("pci", standard_address(device));
  if (device.has_extension("cl_nv_device_attribute_query")) {
    set_if_known("pci", nvidia_address(device));
    set_if_known("wave_size", device.find<cl_uint>(warp_size_nv).value_or(0));
    set_if_known("simds_per_unit", nvidia_schedulers(device));
  }
  if (device.has_extension("cl_amd_device_attribute_query")) {
    // AMD's CL_DEVICE_NAME is the compiler's target, such as "gfx90a:sramecc+:xnack-".
    const std::string target = device.find<std::string>(CL_DEVICE_NAME).value_or("");
    if (target.starts_with("gfx")) set_if_known("compiler_target", target);
    set_if_known("name", device.find<std::string>(board_name_amd).value_or(""));
    set_if_known("pci", amd_address(device));
    set_if_known("wave_size", device.find<cl_uint>(wavefront_width_amd).value_or(0));
    set_if_known("simds_per_unit", device.find<cl_uint>(simds_per_unit_amd).value_or(0));
  }
  pcie::add_link(facts);
  return facts;
}

}  // namespace assay::opencl
