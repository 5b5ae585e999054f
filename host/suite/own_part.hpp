// A solution or a workload that a suite defines. A definer plugin reads it; the host passes it on.
#pragma once

#include "host/suite/node_reader.hpp"

namespace assay::host {

struct OwnPart {
  LocatedText name;
  NodePtr keys;        ///< Those that the host does not read itself.
  std::string folder;  ///< Absolute: where its relative paths start.
};

/// From a map that has a `name`, and `host_keys` that are not the definer's.
OwnPart read_own_part(const Reader& reader, const Node& map, const Words& host_keys);

/// As the `definition` of definer.h.
Value definition_of(const Node& node);

/// As a map that reads back the same from any folder.
Value own_part_to_value(const OwnPart& part);

/// The files that its values name.
Words files_named_by(const OwnPart& part);

/// Maps and lists as they are, and each single value as its text.
Value as_text_tree(const Node& node);

}  // namespace assay::host
