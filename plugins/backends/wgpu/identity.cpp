#include "identity.hpp"

#include <algorithm>

#include "common/words.hpp"
#include "pcie/link.hpp"
#include "shaders/vulkan_card.hpp"

namespace assay::wgpu {

void add_identity(Model model, Value& facts) {
  using shaders::Card;
  static const std::vector<Card> all = shaders::find_cards();
  std::vector<Card> cards = all;
  std::erase_if(cards, [&](const Card& card) {
    return Model{card.vendor_id, card.device_id} != model;
  });
  if (cards.empty()) return;
  Words addresses;
  for (const Card& card : cards) {
    if (!card.pci.empty()) add_once(addresses, card.pci);
  }
  std::ranges::sort(addresses);
  Card one = cards.back();
  cards.pop_back();
  const auto is_as_large = [&](const Card& card) { return card.memory_bytes == one.memory_bytes; };
  if (one.memory_bytes != 0 && std::all_of(cards.begin(), cards.end(), is_as_large)) {
    facts.set("memory_bytes", one.memory_bytes);
  }
  for (const Card& other : cards) {
    // One card is listed once for each driver that can drive it.
    if (other.pci.empty() || other.pci != one.pci) {
      if (!addresses.empty()) facts.set("pci_candidates", join(addresses, " "));
      return;
    }
    if (other.uuid != one.uuid) one.uuid.clear();
  }
  if (!one.uuid.empty()) facts.set("uuid", one.uuid);
  if (!one.pci.empty()) facts.set("pci", one.pci);
  pcie::add_link(facts);
}

}  // namespace assay::wgpu
