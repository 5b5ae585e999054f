#include "host/worker/protocol.hpp"

#include <cstring>

#include <assay/error.hpp>

#include "host/results/packing.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

struct Header {
  uint32_t mark = 0x61'73'61'79;  ///< So that stray text is not taken for a length.
  uint32_t bytes = 0;
};

}  // namespace

std::string frame(const Value& message) {
  const std::string body = packed(message);
  if (body.size() > UINT32_MAX) throw Failed("a message is larger than 4 GiB");
  const Header header{.bytes = static_cast<uint32_t>(body.size())};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + body;
}

Value table_request(const char* task, const TableAddress& table, Value::Map more) {
  more.insert(more.end(), {{"do", task}, {"table", to_value(table)}});
  return more;
}

std::optional<Value> take_message(std::string& received) {
  Header header;
  if (received.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, received.data(), sizeof header);
  if (header.mark != Header{}.mark) throw Failed("it is not a message");
  if (received.size() - sizeof header < header.bytes) return std::nullopt;
  std::string_view body = std::string_view(received).substr(sizeof header, header.bytes);
  Value message = unpack(body);
  received.erase(0, sizeof header + header.bytes);
  if (message.type() != ASSAY_VALUE_MAP) throw Failed("it is not a message");
  return message;
}

}  // namespace assay::host
