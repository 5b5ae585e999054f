#include "host/run/rank_link.hpp"

#include <cerrno>

#include <poll.h>
#include <sys/socket.h>

#include "host/worker/protocol.hpp"

namespace assay::host {

template <class Message>
void RankLink::send(const Message& message) const {
  const std::string bytes = frame(to_value(message));
  for (std::string_view left = bytes; !left.empty();) {
    const ssize_t sent = ::send(socket_.get(), left.data(), left.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) left.remove_prefix(static_cast<size_t>(sent));
  }
}

template <class Message>
std::optional<Message> RankLink::receive() {
  try {
    std::optional<Value> message = take_message<Value>(received_);
    if (pollfd watched{socket_.get(), POLLIN, 0}; !message && poll(&watched, 1, 0) > 0) {
      if (read_some(socket_.get(), received_, "a rank's link") == 0) socket_ = {};
      message = take_message<Value>(received_);
    }
    if (message) return from_value<Message>(*message);
  } catch (const std::exception&) {
    *this = {};
  }
  return std::nullopt;
}

template void RankLink::send(const ToRank&) const;
template void RankLink::send(const FromRank&) const;
template std::optional<ToRank> RankLink::receive();
template std::optional<FromRank> RankLink::receive();

}  // namespace assay::host
