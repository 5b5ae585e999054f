// What a page keeps of a fleet's nodes: little enough that it opens with ten thousand of them.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "reporting/fleet.hpp"

namespace assay::html {

class NodeSummary {
 public:
  explicit NodeSummary(Value fleet);
  NodeSummary(const NodeSummary&) = delete;
  NodeSummary& operator=(const NodeSummary&) = delete;

  /// The node's `name` and `verdict`, and:
  ///
  ///   devices    each with its ratios as whole `thousandths`, rounded down; and with `marks`, a
  ///              list of [place among its group's cases, verdict] for each case with a finding
  ///   suspects   the devices that have findings, each with its worst `findings` and a line on the
  ///              `rest`
  Value of(const reporting::Node& node) const;

 private:
  Value marks_of(const Value& device, const Value::List& findings) const;
  Value suspects_of(const reporting::Node& node) const;

  Value fields_;
  reporting::Fleet fleet_{fields_};
  std::vector<std::unordered_map<std::string, size_t>> places_;  ///< Of each group's cases, by id.
};

}  // namespace assay::html
