// TCP over IPv4, for small messages that must not be held back. Each function throws Failed.
#pragma once

#include <cstdint>

#include "common/descriptor.hpp"
#include "common/words.hpp"
#include "host/system/clock.hpp"

namespace assay::host {

inline constexpr const char* loopback_address = "127.0.0.1";

/// Those of this machine's interfaces that are up, without loopback's.
Words network_addresses();

struct TcpListener {
  Descriptor socket;
  uint16_t port = 0;
};
/// On a port that the system chooses.
TcpListener listen_tcp(bool is_loopback_only);
/// It does not wait: if nobody is there, what it returns is not open.
Descriptor accept_tcp(const TcpListener& listener);

/// Tries all the addresses at once, and keeps the first that answers.
Descriptor connect_tcp(const Words& addresses, uint16_t port, Duration limit);

}  // namespace assay::host
