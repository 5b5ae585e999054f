// Values as JSON that holds each text and each list of keys once. page/unpack.js reads it.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <assay/value.hpp>

#include "common/words.hpp"

namespace assay::html {

/// How many digits a real number keeps. Six are enough for what was measured.
enum class Digits { all, six };

/// A map's member that is borrowed, not copied.
struct Member {
  std::string_view key;
  const Value* value;
  Digits digits = Digits::all;
};

/// A text is its index in `texts`, in quotes. A list is `[0, items...]`, and a map is
/// `[N, values...]`, whose keys are the Nth of `shapes`, counted from 1. What it writes never has a
/// "<", so it cannot end the script element that holds it.
class CompactJson {
 public:
  /// The result lasts until the next call.
  std::string_view encode(const Value& value);
  std::string_view encode(const std::vector<Member>& members);

  /// `"texts": [...], "shapes": [...]`, for all that has been encoded.
  std::string tables() const;

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  /// Numbers the distinct texts in the order that they come.
  using Table = std::unordered_map<std::string, size_t, Hash, std::equal_to<>>;

  void add(const Value& value, Digits digits);
  void add_text(std::string_view text);
  template <class Members>
  void open_map(const Members& members);

  std::string encoded_;
  std::string keys_;  ///< Of the map that is being opened; a member so that its memory is reused.
  Table texts_;
  Table shapes_;
  Words texts_json_;
  Words shapes_json_;
};

}  // namespace assay::html
