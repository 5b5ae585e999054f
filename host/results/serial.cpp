#include "host/results/serial.hpp"

#include <nlohmann/json.hpp>

#include <assay/error.hpp>
#include <assay/json.hpp>

namespace assay::host {
namespace {

using Json = nlohmann::ordered_json;

Json as_json(const Value& value) {
  switch (value.type()) {
    case ASSAY_VALUE_BOOL: return value.flag();
    case ASSAY_VALUE_SIGNED: return value.integer();
    case ASSAY_VALUE_UNSIGNED: return value.count();
    case ASSAY_VALUE_REAL: return value.real();
    case ASSAY_VALUE_TEXT: return value.text();
    case ASSAY_VALUE_LIST: {
      Json::array_t items;
      items.reserve(value.list().size());
      for (const Value& item : value.list()) items.push_back(as_json(item));
      return items;
    }
    case ASSAY_VALUE_MAP: {
      Json::object_t members;
      members.reserve(value.map().size());
      for (const auto& [key, member] : value.map()) members.emplace_back(key, as_json(member));
      return members;
    }
    default: return nullptr;
  }
}

/// Builds a Value from the parser's events, with no tree of the library's in between.
class Builder {
 public:
  Value take() { return std::move(whole_); }

  bool null() { return add({}); }
  bool boolean(bool flag) { return add(flag); }
  bool number_integer(int64_t number) { return add(number); }
  bool number_unsigned(uint64_t number) { return add(number); }
  bool number_float(double number, const std::string& /*text*/) { return add(number); }
  bool string(std::string& text) { return add(text); }
  static bool binary(Json::binary_t& /*bytes*/) { return false; }

  bool start_object(size_t /*count*/) { return open(true); }
  bool start_array(size_t /*count*/) { return open(false); }
  bool key(std::string& name) {
    open_.back().members.emplace_back(name, Value());
    return true;
  }
  bool end_object() { return close(std::move(open_.back().members)); }
  bool end_array() { return close(std::move(open_.back().items)); }

  static bool parse_error(size_t /*at*/, const std::string& /*token*/,
                          const Json::exception& fault) {
    throw Failed(fault.what());
  }

 private:
  struct Open {
    bool is_map;
    Value::Map members{};
    Value::List items{};
  };

  bool open(bool is_map) {
    constexpr size_t deepest = 128;
    open_.push_back({is_map});
    return open_.size() <= deepest;
  }

  bool close(Value value) {
    open_.pop_back();
    return add(std::move(value));
  }

  bool add(Value value) {
    if (open_.empty()) {
      whole_ = std::move(value);
    } else if (open_.back().is_map) {
      open_.back().members.back().second = std::move(value);
    } else {
      open_.back().items.push_back(std::move(value));
    }
    return true;
  }

  std::vector<Open> open_;
  Value whole_;
};

Value parse(std::string_view bytes, Json::input_format_t format) {
  Builder builder;
  if (!Json::sax_parse(bytes.begin(), bytes.end(), &builder, format)) {
    throw Failed("it nests too deeply, or holds raw bytes");
  }
  return builder.take();
}

}  // namespace

std::string to_json(const Value& value, bool indented) { return json_text(value, indented); }

Value from_json(std::string_view text) { return parse(text, Json::input_format_t::json); }

void require_format(const Value& format, uint64_t newest) {
  if (!format.is_integer() || format.real() < 1) throw Failed("it states no format");
  if (format.count() <= newest) return;
  throw Failed("it has format " + std::to_string(format.count()) + ", which is newer than " +
               std::to_string(newest) + "; open it with a newer assay");
}

std::string to_cbor(const Value& value) {
  std::string bytes;
  Json::to_cbor(as_json(value), bytes);
  return bytes;
}

Value from_cbor(std::string_view bytes) { return parse(bytes, Json::input_format_t::cbor); }

}  // namespace assay::host
