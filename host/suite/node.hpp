// YAML as a tree of text with positions. Aliases and merge keys are already resolved.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "host/suite/diagnostics.hpp"

namespace assay::host {

struct Node;
using NodePtr = std::shared_ptr<const Node>;

struct Node {
  enum class Kind { empty, scalar, list, map };
  struct Member {
    LocatedText key;
    NodePtr value;
  };

  Kind kind = Kind::empty;
  Position at;
  std::string text{};
  std::vector<NodePtr> items{};
  std::vector<Member> members{};

  bool is(Kind wanted) const { return kind == wanted; }

  /// Null if this is no map, or has no such key.
  const Member* find(std::string_view key) const {
    for (const Member& member : members) {
      if (member.key.text == key) return &member;
    }
    return nullptr;
  }

  /// Replaces the member of that key, or adds it.
  void put(const Member& member) {
    kind = Kind::map;
    for (Member& ours : members) {
      if (ours.key.text == member.key.text) {
        ours = member;
        return;
      }
    }
    members.push_back(member);
  }
};

inline NodePtr share(Node node) { return std::make_shared<const Node>(std::move(node)); }

}  // namespace assay::host
