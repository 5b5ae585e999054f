#include "host/worker/protocol.hpp"

#include <cstring>

#include <assay/error.hpp>

#include "host/results/serial.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

struct Header {
  uint32_t mark = 0x61'73'61'79;  ///< So that stray text is not taken for a length.
  uint32_t bytes = 0;
};

}  // namespace

template <class Message>
std::string frame(const Message& message) {
  const std::string body = packed(to_value(message));
  if (body.size() > UINT32_MAX) throw Failed("a message is larger than 4 GiB");
  const Header header{.bytes = static_cast<uint32_t>(body.size())};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + body;
}

template <class Message>
std::optional<Message> take_message(std::string& received) {
  Header header;
  if (received.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, received.data(), sizeof header);
  if (header.mark != Header{}.mark) throw Failed("it is not a message");
  if (received.size() - sizeof header < header.bytes) return std::nullopt;
  const Value message = unpacked(std::string_view(received).substr(sizeof header, header.bytes));
  received.erase(0, sizeof header + header.bytes);
  try {
    return from_value<Message>(message);
  } catch (const std::invalid_argument&) {
    throw Failed("it is not a message");
  }
}

template std::string frame(const AnyRequest&);
template std::string frame(const WorkerMessage&);
template std::string frame(const Value&);
template std::optional<Value> take_message(std::string&);
template std::optional<AnyRequest> take_message(std::string&);
template std::optional<WorkerMessage> take_message(std::string&);

}  // namespace assay::host
