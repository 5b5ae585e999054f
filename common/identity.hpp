// The facts `uuid` and `pci`, spelled as backend.h asks, so that one device's match across APIs.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace assay {

/// Empty for what drivers give when they have none: all zeros, or from AMD's the letters "XX".
std::string uuid_text(std::span<const uint8_t, 16> bytes);

std::string pci_text(uint32_t domain, uint32_t bus, uint32_t slot, uint32_t function);

}  // namespace assay
