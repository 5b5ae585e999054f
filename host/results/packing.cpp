#include "host/results/packing.hpp"

#include <algorithm>
#include <cstring>

#include <assay/error.hpp>

namespace assay::host {
namespace {

// A value is a byte for its type, and then its number, or its length and its contents.
using Length = uint32_t;

template <class Number>
void put(Number number, std::string& to) {
  to.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void put_length(size_t length, std::string& to) {
  if (length > UINT32_MAX) throw Failed("a message is larger than 4 GiB");
  put(static_cast<Length>(length), to);
}

void put_text(const std::string& text, std::string& to) {
  put_length(text.size(), to);
  to += text;
}

class Unpacker {
 public:
  explicit Unpacker(std::string_view& rest) : rest_(rest) {}

  Value value(int depth) {
    constexpr int deepest = 256;
    if (depth > deepest) refuse();
    switch (number<uint8_t>()) {
      case ASSAY_VALUE_NULL: return {};
      case ASSAY_VALUE_BOOL: return number<uint8_t>() != 0;
      case ASSAY_VALUE_SIGNED: return number<int64_t>();
      case ASSAY_VALUE_UNSIGNED: return number<uint64_t>();
      case ASSAY_VALUE_REAL: return number<double>();
      case ASSAY_VALUE_TEXT: return take(length());
      case ASSAY_VALUE_LIST: return elements<Value::List>([&] { return value(depth + 1); });
      case ASSAY_VALUE_MAP:
        return elements<Value::Map>([&] {
          return std::pair{std::string(take(length())), value(depth + 1)};
        });
      default: refuse();
    }
  }

 private:
  [[noreturn]] static void refuse() { throw Failed("it is not a packed value"); }

  std::string_view take(size_t bytes) {
    if (bytes > rest_.size()) refuse();
    const std::string_view taken = rest_.substr(0, bytes);
    rest_.remove_prefix(bytes);
    return taken;
  }

  template <class Number>
  Number number() {
    Number number{};
    std::memcpy(&number, take(sizeof number).data(), sizeof number);
    return number;
  }

  size_t length() { return number<Length>(); }

  template <class Elements, class Next>
  Elements elements(const Next& next) {
    constexpr size_t most_on_trust = 4096;
    const size_t count = length();
    Elements all;
    all.reserve(std::min(count, most_on_trust));
    while (all.size() < count) all.push_back(next());
    return all;
  }

  std::string_view& rest_;
};

}  // namespace

void pack(const Value& value, std::string& to) {
  to += static_cast<char>(value.type());
  switch (value.type()) {
    case ASSAY_VALUE_BOOL: return put<uint8_t>(value.flag() ? 1 : 0, to);
    case ASSAY_VALUE_SIGNED: return put(value.integer(), to);
    case ASSAY_VALUE_UNSIGNED: return put(value.count(), to);
    case ASSAY_VALUE_REAL: return put(value.real(), to);
    case ASSAY_VALUE_TEXT: return put_text(value.text(), to);
    case ASSAY_VALUE_LIST:
      put_length(value.list().size(), to);
      for (const Value& item : value.list()) pack(item, to);
      return;
    case ASSAY_VALUE_MAP:
      put_length(value.map().size(), to);
      for (const auto& [key, member] : value.map()) {
        put_text(key, to);
        pack(member, to);
      }
      return;
    default: return;
  }
}

std::string packed(const Value& value) {
  std::string bytes;
  pack(value, bytes);
  return bytes;
}

Value unpack(std::string_view& bytes) { return Unpacker(bytes).value(0); }

}  // namespace assay::host
