// A lock of platform.hpp is a socket's name in the abstract namespace.
#include <cerrno>
#include <cstddef>

#include <sys/socket.h>
#include <sys/un.h>

#include "host/system/platform.hpp"

namespace assay::host {
namespace {

struct LockSocket {
  explicit LockSocket(const std::string& name)
      : length(static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 +
                                      name.copy(&path.sun_path[1], sizeof path.sun_path - 1))) {}
  const sockaddr* address() const { return reinterpret_cast<const sockaddr*>(&path); }

  Descriptor end{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
                 "cannot take a lock"};
  sockaddr_un path{AF_UNIX, {}};
  socklen_t length;
};

}  // namespace

std::optional<Descriptor> try_machine_lock(const std::string& name) {
  LockSocket lock(name);
  if (bind(lock.end.get(), lock.address(), lock.length) != 0) {
    if (errno == EADDRINUSE) return std::nullopt;
    fail_system("cannot take a lock");
  }
  listen(lock.end.get(), SOMAXCONN);  // Nothing is accepted; it only lets others learn who we are.
  return std::move(lock.end);
}

std::optional<int> machine_lock_holder(const std::string& name) {
  const LockSocket lock(name);
  ucred peer{};
  socklen_t size = sizeof peer;
  if (connect(lock.end.get(), lock.address(), lock.length) == 0)
    getsockopt(lock.end.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer.pid > 0 ? std::optional(peer.pid) : std::nullopt;
}

}  // namespace assay::host
