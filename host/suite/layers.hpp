// A setting may come from a preset, the top level, an entry or a flag. Each is a layer.
#pragma once

#include <vector>

#include "host/suite/node_reader.hpp"

namespace assay::host {

/// Maps that lie over one another, the weakest first: a key in a later one wins.
class Layers {
 public:
  Layers(const Reader& reader, std::vector<const Node*> maps)
      : reader_(reader), maps_(std::move(maps)) {}

  const Reader& reader() const { return reader_; }
  const std::vector<const Node*>& maps() const { return maps_; }

  /// The layers of the maps under one key.
  Layers within(std::string_view key, const Words& known) const {
    std::vector<const Node*> inner;
    inner.reserve(maps_.size());
    for (const Node* map : maps_) inner.push_back(&reader_.map(map->find(key), known));
    return {reader_, inner};
  }

  /// The strongest layer that has the key, or -1.
  int level_of(std::string_view key) const {
    int level = static_cast<int>(maps_.size()) - 1;
    while (level >= 0 && maps_[static_cast<size_t>(level)]->find(key) == nullptr) --level;
    return level;
  }

  const Node::Member* find(std::string_view key) const {
    const int level = level_of(key);
    return level < 0 ? nullptr : maps_[static_cast<size_t>(level)]->find(key);
  }

  /// Sets `to` from the strongest layer that has the key. The values beneath it are checked too.
  template <class Parse, class Field>
  void read(std::string_view key, const Parse& parse, Field& to) const {
    for (const Node* map : maps_) {
      if (const auto value = reader_.value(map->find(key), parse)) to = *value;
    }
  }

 private:
  const Reader& reader_;
  std::vector<const Node*> maps_;
};

}  // namespace assay::host
