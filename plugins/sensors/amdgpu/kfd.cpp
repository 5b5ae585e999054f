#include "kfd.hpp"

#include <algorithm>

#include "common/identity.hpp"

namespace assay::sensors {
namespace {

/// `location_id` holds the bus, slot and function in 8, 5 and 3 bits.
std::string address_in(const std::string& properties) {
  const Reading location = integer_of(word_after(properties, "location_id"));
  if (!(location > 0 && location <= 0xffff)) return {};
  const auto bits = static_cast<uint32_t>(*location);
  const auto domain =
      static_cast<int64_t>(integer_of(word_after(properties, "domain")).value_or(0));
  return pci_text(static_cast<uint32_t>(domain), bits >> 8U, (bits >> 3U) & 0x1fU, bits & 7U);
}

}  // namespace

std::string kfd_id_of(const std::string& pci) {
  for (const std::string& node : paths_in(system_path("/sys/class/kfd/kfd/topology/nodes"))) {
    if (address_in(text_in(node + "/properties")) == pci) return text_in(node + "/gpu_id");
  }
  return {};
}

ProcessIds processes_on(const std::string& kfd_id) {
  const std::string folder = system_path("/sys/class/kfd/kfd/proc/");
  const auto is_on_it = [&](const std::string& queue) {
    return text_in(queue + "/gpuid") == kfd_id;
  };
  ProcessIds ids;
  for (const std::string& name : names_in(folder)) {
    const Words queues = paths_in(folder + name + "/queues");
    const Reading id = integer_of(name);
    if (id && std::any_of(queues.begin(), queues.end(), is_on_it)) {
      ids.push_back(static_cast<int64_t>(*id));
    }
  }
  return ids;
}

}  // namespace assay::sensors
