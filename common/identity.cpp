#include "common/identity.hpp"

#include <array>
#include <cstdio>

namespace assay {

std::string uuid_text(std::span<const uint8_t, 16> bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (at == 4 || at == 6 || at == 8 || at == 10) text += '-';
    text += {digits[bytes[at] >> 4U], digits[bytes[at] & 0xfU]};
  }
  const size_t after_letters = text.starts_with("5858") ? 4 : 0;
  return text.find_first_not_of("0-", after_letters) != std::string::npos ? text : "";
}

std::string pci_text(uint32_t domain, uint32_t bus, uint32_t slot, uint32_t function) {
  std::array<char, 40> text{};
  std::snprintf(text.data(), text.size(), "%04x:%02x:%02x.%x", domain, bus, slot, function);
  return text.data();
}

}  // namespace assay
