// Taking values out of nodes. A node of the wrong shape is an error, and then reads as nothing.
#pragma once

#include <optional>
#include <vector>

#include "host/suite/node.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/record.hpp"

namespace assay::host {

/// Each takes a map's member, so that messages name its key. A null member reads as nothing.
class Reader {
 public:
  using Member = Node::Member;

  explicit Reader(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  Diagnostics& diagnostics() const { return diagnostics_; }

  /// Its value if that is a map, and otherwise a map with no keys.
  const Node& map(const Member* member) const;
  /// The same, with an error for each key that is not among the `known`.
  const Node& map(const Member* member, const Words& known) const;
  void check_keys(const Node& map, const Words& known) const;

  /// The items of its list, each as if it were the member's value. A single value is a list of one.
  std::vector<Member> items(const Member* member) const;

  std::optional<LocatedText> scalar(const Member* member) const;
  std::vector<LocatedText> scalars(const Member* member) const;
  /// The same without positions. A missing value is empty.
  std::string text(const Member* member) const {
    return scalar(member).value_or(LocatedText{}).text;
  }
  Words texts(const Member* member) const { return texts_of(scalars(member)); }

  /// Its text, through `parse`, which throws Invalid.
  template <class Parse>
  auto value(const Member* member, const Parse& parse) const {
    std::optional<decltype(parse(""))> parsed;
    if (const auto written = scalar(member)) {
      try {
        parsed = parse(written->text);
      } catch (const Invalid& fault) {
        refuse(*member, fault.what());
      }
    }
    return parsed;
  }

  void refuse(const Member& member, const std::string& fault) const {
    diagnostics_.error(member.value->at, member.key.text + ": " + fault);
  }

 private:
  Diagnostics& diagnostics_;
};

/// A parser of integers from `least` to `most`.
struct CountParser {
  uint64_t least = 0;
  uint64_t most = INT64_MAX;
  Counting counting = Counting::things;
  uint64_t operator()(std::string_view text) const;
};

template <class Enum>
Enum parse_choice(std::string_view text) {
  if (const auto choice = enum_named<Enum>(lower(trim(text)))) return *choice;
  throw Invalid(unknown_name("choice", text, all_names<Enum>()));
}

}  // namespace assay::host
