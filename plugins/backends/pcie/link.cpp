#include "link.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "sysfs/system_file.hpp"

namespace assay::pcie {
namespace {

using sysfs::text_in;

/// The folders of a device and of the ports above it, nearest first.
Words path_to_root(const std::string& address) {
  Words folders;
  for (std::string folder = real_path(system_path("/sys/bus/pci/devices/" + address));
       folder != "/" && !text_in(folder + "/vendor").empty(); folder = folder_of(folder)) {
    folders.push_back(folder);
  }
  return folders;
}

/// 0 if it starts with none.
uint32_t leading_number(std::string_view text) {
  uint32_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

/// From a text such as "2.5 GT/s PCIe"; 0 if it is unknown.
uint32_t best_generation(const std::string& folder) {
  constexpr std::array<uint32_t, 7> rates{2, 5, 8, 16, 32, 64, 128};
  const auto* found = std::ranges::find(rates, leading_number(text_in(folder + "/max_link_speed")));
  return found != rates.end() ? static_cast<uint32_t>(found - rates.begin()) + 1 : 0;
}

/// amdgpu may give up lanes at rest. It lists its levels as "0: 2.5GT/s, x1 310Mhz *".
bool is_narrowed_at_rest(const std::string& gpu, uint32_t lanes) {
  uint32_t present = 0;
  uint32_t widest = 0;
  for (const std::string& level : split(text_in(gpu + "/pp_dpm_pcie"), '\n')) {
    const size_t at = level.find(", x");
    const uint32_t width = at != std::string::npos ? leading_number(level.substr(at + 3)) : 0;
    widest = std::max(widest, width);
    if (level.find('*') != std::string::npos) present = width;
  }
  return lanes == present && present < widest;
}

}  // namespace

void add_link(Value& facts) {
  if (!facts.has("pci")) return;
  const Words path = path_to_root(facts["pci"].text());
  const auto vendor = [&](size_t at) { return text_in(path[at] + "/vendor"); };

  // AMD and Intel put a switch, two ports, in front of the GPU. The link behind it tells nothing.
  size_t card = 0;
  while (card + 2 < path.size() && vendor(card + 1) == vendor(0) && vendor(card + 2) == vendor(0)) {
    card += 2;
  }
  const size_t slot = card + 1;
  const Words hypervisors{"0x1b36", "0x15ad"};  // QEMU and VMware make their ports' figures up.
  if (slot >= path.size() || contains(hypervisors, vendor(slot))) return;

  // The present speed is no guide: a GPU at rest lowers it.
  const uint32_t generation = std::min(best_generation(path[card]), best_generation(path[slot]));
  if (generation != 0) facts.set("pcie_gen", generation);
  const uint32_t lanes = leading_number(text_in(path[card] + "/current_link_width"));
  if (lanes >= 1 && lanes <= 32 && !is_narrowed_at_rest(path[0], lanes)) {
    facts.set("pcie_width", lanes);
  }
}

}  // namespace assay::pcie
