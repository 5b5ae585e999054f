// Values as JSON that holds each text and each list of keys once. page/unpack.js reads it.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <assay/value.hpp>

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
class Packer {
 public:
  /// The result lasts until the next call.
  std::string_view pack(const Value& value);
  std::string_view pack(const std::vector<Member>& members);

  /// `"texts": [...], "shapes": [...]`, for all that has been packed.
  std::string tables() const;

 private:
  /// Numbers the distinct texts in the order that they come.
  class Table {
   public:
    /// The second is whether it is new.
    std::pair<size_t, bool> number(std::string_view text);

   private:
    struct Hash : std::hash<std::string_view> {
      using is_transparent = void;
    };
    std::unordered_map<std::string, size_t, Hash, std::equal_to<>> numbers_;
  };

  void add(const Value& value, Digits digits);
  void add_text(std::string_view text);
  template <class Members>
  void open_map(const Members& members);

  std::string packed_;
  std::string keys_;  ///< Of the map that is being opened; a member so that its memory is reused.
  Table texts_;
  Table shapes_;
  std::string texts_json_;
  std::string shapes_json_;
};

}  // namespace assay::html
