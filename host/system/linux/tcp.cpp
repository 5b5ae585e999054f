#include "host/system/tcp.hpp"

#include <array>
#include <cerrno>
#include <memory>
#include <vector>

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

namespace assay::host {
namespace {

Descriptor tcp_socket() {
  return {socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "cannot make a socket"};
}

sockaddr_in tcp_endpoint(const std::string& address, uint16_t port) {
  sockaddr_in endpoint{};
  endpoint.sin_family = AF_INET;
  endpoint.sin_port = htons(port);
  inet_pton(AF_INET, address.c_str(), &endpoint.sin_addr);
  return endpoint;
}

/// It blocks, sends at once, and fails if the other machine has vanished.
Descriptor ready_for_messages(Descriptor connection) {
  constexpr int on = 1;
  fcntl(connection.get(), F_SETFL, 0);
  setsockopt(connection.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  setsockopt(connection.get(), SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
  return connection;
}

}  // namespace

Words network_addresses() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) fail_system("cannot list the network's interfaces");
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);
  Words addresses;
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr == nullptr || each->ifa_addr->sa_family != AF_INET ||
        (each->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP)
      continue;
    std::array<char, INET_ADDRSTRLEN> text{};
    inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(each->ifa_addr)->sin_addr, text.data(),
              text.size());
    add_once(addresses, text.data());
  }
  return addresses;
}

TcpListener listen_tcp(bool is_loopback_only) {
  Descriptor listening = tcp_socket();
  sockaddr_in endpoint = tcp_endpoint(is_loopback_only ? loopback_address : "0.0.0.0", 0);
  auto* address = reinterpret_cast<sockaddr*>(&endpoint);
  socklen_t length = sizeof endpoint;
  if (bind(listening.get(), address, length) != 0 || listen(listening.get(), SOMAXCONN) != 0 ||
      getsockname(listening.get(), address, &length) != 0)
    fail_system("cannot listen on a TCP port");
  return {std::move(listening), ntohs(endpoint.sin_port)};
}

Descriptor accept_tcp(const TcpListener& listener) {
  Descriptor connection(accept4(listener.socket.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (connection.is_open()) return ready_for_messages(std::move(connection));
  if (errno == EMFILE || errno == ENFILE) fail_system("cannot accept a connection");
  return {};
}

Descriptor connect_tcp(const Words& addresses, uint16_t port, Duration limit) {
  std::vector<Descriptor> tries;
  std::vector<pollfd> watched;
  int error = ETIMEDOUT;
  for (const std::string& address : addresses) {
    Descriptor each = tcp_socket();
    const sockaddr_in endpoint = tcp_endpoint(address, port);
    if (connect(each.get(), reinterpret_cast<const sockaddr*>(&endpoint), sizeof endpoint) != 0 &&
        errno != EINPROGRESS) {
      error = errno;
      continue;
    }
    watched.push_back({each.get(), POLLOUT, 0});
    tries.push_back(std::move(each));
  }
  size_t pending = tries.size();
  for (const auto deadline = Clock::now() + limit; pending > 0 && Clock::now() < deadline;) {
    if (poll(watched.data(), watched.size(), 100) <= 0) continue;
    for (size_t index = 0; index < watched.size(); ++index) {
      if (watched[index].revents == 0) continue;
      socklen_t length = sizeof error;
      getsockopt(watched[index].fd, SOL_SOCKET, SO_ERROR, &error, &length);
      if (error == 0) return ready_for_messages(std::move(tries[index]));
      watched[index].fd = -1;
      --pending;
    }
  }
  errno = error;
  fail_system(fmt::format("cannot connect to port {} of {}", port, join(addresses, " or ")));
}

}  // namespace assay::host
