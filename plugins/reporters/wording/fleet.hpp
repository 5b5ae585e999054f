// A fleet in words: its outcome, and each node's findings by the device that they are about.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include <assay/value.hpp>

namespace assay::wording {

/// From the best to the worst.
inline constexpr std::array<std::string_view, 5> node_verdicts{"ok", "slow", "differs", "failed",
                                                               "missing"};

/// Its place among them. One of a later version comes last.
size_t gravity_of(const Value& verdict);

/// How many nodes are not ok.
uint64_t troubled_nodes(const Value& fleet);

/// Such as "Failed: 30 ok, 1 slow, 1 missing."
std::string outcome_of_fleet(const Value& fleet);

/// Such as "acceptance on 32 nodes, with a tolerance of 10% and the baseline last-month".
std::string title_of_fleet(const Value& fleet);

/// Null, for a device that has none.
const Value& group_of(const Value& device, const Value& fleet);

/// Such as "NVIDIA H100 on cuda, 256 devices".
std::string title_of_group(const Value& group);

/// A device that has findings, or else the node as a whole. What is not known is empty.
struct Suspect {
  std::string device;
  std::string uuid;
  std::string pci;
  std::string model;
  std::vector<const Value*> findings;  ///< At least one: the gravest first, and then the slowest.

  const std::string& verdict() const { return (*findings.front())["verdict"].text(); }
  /// What finds it in the rack: "GPU-5e1f, 0000:3b:00.0, NVIDIA H100".
  std::string identity() const;
  /// Such as "and 47 more: 2 failed, 45 slow"; empty if `shown` covers them all.
  std::string rest(size_t shown) const;
};

/// The node as a whole comes first, and then its devices in their order. They borrow from `node`.
std::vector<Suspect> suspects_in(const Value& node, const Value& fleet);

}  // namespace assay::wording
