// Writing a definer in C++: one function that reads a Definition. definer.h holds the contract.
#pragma once

#include <assay/definer.h>
#include <assay/error.hpp>
#include <assay/plugin.hpp>

#include "common/words.hpp"

namespace assay {

/// A node of a definition, or one that is absent. A node of the wrong shape is a fault, and then
/// reads as nothing, so that one run shows every fault. It borrows the tree and the list of faults.
class Definition {
 public:
  Definition(const Value& node, Words& faults, std::string key = "")
      : node_(&node), faults_(&faults), key_(std::move(key)) {}

  explicit operator bool() const { return !node_->is_null(); }
  const Value& tree() const { return *node_; }
  const std::string& key() const { return key_; }
  std::string at() const { return (*node_)["at"].otherwise("").text(); }
  bool is_map() const { return node_->has("members"); }

  /// How a message about this node starts: "FILE:LINE:COLUMN: KEY: ".
  std::string place() const { return at() + ": " + (key_.empty() ? "" : key_ + ": "); }
  Words& faults() const { return *faults_; }
  void refuse(const std::string& fault) const { add_once(*faults_, place() + fault); }
  /// Runs `body`; an Invalid that it throws becomes a fault of this node.
  template <class Body>
  void attempt(const Body& body) const {
    try {
      body();
    } catch (const Invalid& fault) {
      refuse(fault.what());
    }
  }

  Definition operator[](const std::string& key) const {
    return {(*node_)["members"][key], *faults_, key};
  }
  std::vector<Definition> members() const {
    if (node_->has("text") || node_->has("items")) {
      refuse("expected keys with values, as in {key: value}");
    }
    std::vector<Definition> each;
    for (const auto& [key, node] : (*node_)["members"].map())
      each.emplace_back(node, *faults_, key);
    return each;
  }
  /// A fault for each other key.
  void allow_only(const Words& keys) const {
    for (const Definition& member : members()) {
      if (contains(keys, member.key_)) continue;
      add_once(*faults_,
               (*member.node_)["key_at"].text() + ": " + unknown_name("key", member.key_, keys));
    }
  }

  /// A single value is a list of one.
  std::vector<Definition> items() const {
    if (*this && !node_->has("items")) return {*this};
    std::vector<Definition> each;
    for (const Value& node : (*node_)["items"].list()) each.emplace_back(node, *faults_, key_);
    return each;
  }

  std::string text(const std::string& otherwise = "") const {
    if (*this && !node_->has("text")) refuse("expected a single value");
    return (*node_)["text"].otherwise(otherwise).text();
  }

 private:
  const Value* node_;
  Words* faults_;
  std::string key_;
};

struct DefinerInfo {
  const char* name;
  const char* help;
  const char* role;
};

/// Offers `Define` as a definer. The table that it returns is not used if it has met a fault.
template <const void* (*Define)(const Definition& definition, const Value& scope)>
void add_definer(Plugin& plugin, DefinerInfo info) {
  const auto define = [](void*, const assay_value* definition, const assay_value* scope,
                         const void** defined, const assay_sink* sink) {
    return guarded(sink, [&] {
      const Value tree = copy_of(definition);
      Words faults;
      const Definition top(tree, faults);
      top.attempt([&] { *defined = Define(top, copy_of(scope)); });
      if (!faults.empty()) throw Invalid(join(faults, "\n"));
    });
  };
  static const assay_definer table{sizeof table, nullptr, info.name, info.help, info.role, define};
  plugin.add(ASSAY_DEFINER, &table);
}

}  // namespace assay
