// What a page keeps of a fleet's nodes: little enough that it opens with ten thousand of them.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include <assay/value.hpp>

namespace assay::html {

class NodeDigest {
 public:
  explicit NodeDigest(Value fleet);

  /// The node's `name` and `verdict`, and:
  ///
  ///   devices    each with its ratios as whole `thousandths`, rounded down; and with `marks`, a
  ///              list of [place among its group's cases, verdict] for each case with a finding
  ///   suspects   as `wording::suspects_in` has them, each with its worst `findings` and a line on
  ///              the `rest`
  Value of(const Value& node) const;

 private:
  Value marks_of(const Value& device, const Value& findings) const;
  Value suspects_of(const Value& node) const;

  Value fleet_;
  std::vector<std::unordered_map<std::string, size_t>> places_;  ///< Of each group's cases, by id.
};

}  // namespace assay::html
