#include "host/results/serial.hpp"

#include <algorithm>

#include <assay/error.hpp>

#include "common/json.hpp"
#include "common/json_tree.hpp"

namespace assay::host {
namespace {

using Json = nlohmann::ordered_json;

/// Builds a Value from the parser's events, with no tree of the library's in between.
class Builder {
 public:
  Builder(std::string_view key, const std::function<void(const Value&)>& take)
      : streamed_key_(key), take_(take) {}

  Value take() { return std::move(whole_); }

  bool null() { return add({}); }
  bool boolean(bool flag) { return add(flag); }
  bool number_integer(int64_t number) { return add(number); }
  bool number_unsigned(uint64_t number) { return add(number); }
  bool number_float(double number, const std::string& /*text*/) { return add(number); }
  bool string(std::string& text) { return add(text); }
  static bool binary(Json::binary_t& /*bytes*/) { return false; }

  bool start_object(size_t count) { return open(true, count); }
  bool start_array(size_t count) { return open(false, count); }
  bool key(std::string& name) {
    open_.back().members.emplace_back(name, Value());
    return true;
  }
  bool end_object() { return close(std::move(open_.back().members)); }
  bool end_array() { return close(std::move(open_.back().items)); }

  static bool parse_error(size_t /*at*/, const std::string& /*token*/,
                          const Json::exception& fault) {
    const std::string_view what = fault.what();  // It starts with the library's own code for it.
    throw Failed("its JSON is damaged: " + std::string(what.substr(what.find(']') + 2, 200)));
  }

 private:
  struct Open {
    bool is_map;
    Value::Map members{};
    Value::List items{};
  };

  /// Only MessagePack states a `count`, and a damaged one must not cost memory.
  bool open(bool is_map, size_t count) {
    constexpr size_t deepest_json = 128;  // A message may wrap such a value in a few more levels.
    const size_t deepest = count == SIZE_MAX ? deepest_json : 2 * deepest_json;
    constexpr size_t most_on_trust = 4096;
    Open& opened = open_.emplace_back(Open{is_map});
    if (count <= most_on_trust)
      is_map ? opened.members.reserve(count) : opened.items.reserve(count);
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
    } else if (take_ && open_.size() == 2 && open_[0].is_map &&
               open_[0].members.back().first == streamed_key_) {
      take_(value);
    } else {
      open_.back().items.push_back(std::move(value));
    }
    return true;
  }

  std::string_view streamed_key_;
  const std::function<void(const Value&)>& take_;
  std::vector<Open> open_;
  Value whole_;
};

}  // namespace

std::string to_json(const Value& value, bool indented) { return json_text(value, indented); }

Value from_json(std::string_view text) { return from_json(text, "", {}); }

Value from_json(std::string_view text, std::string_view key,
                const std::function<void(const Value&)>& take) {
  Builder builder(key, take);
  if (!Json::sax_parse(text.begin(), text.end(), &builder)) throw Failed("it nests too deeply");
  return builder.take();
}

std::string packed(const Value& value) {
  std::string bytes;
  Json::to_msgpack(json_tree(value), bytes);
  return bytes;
}

Value unpacked(std::string_view bytes) {
  const std::function<void(const Value&)> none;
  Builder builder("", none);
  if (!Json::sax_parse(bytes.begin(), bytes.end(), &builder, Json::input_format_t::msgpack))
    throw Failed("it is not a packed value");
  return builder.take();
}

void require_format(const Value& format, uint64_t newest) {
  if (!format.is_integer() || format.real() < 1) throw Failed("it states no format");
  if (format.count() <= newest) return;
  throw Failed("it has format " + std::to_string(format.count()) + ", which is newer than " +
               std::to_string(newest) + "; open it with a newer assay");
}

}  // namespace assay::host
