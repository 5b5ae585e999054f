#include "fleet.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include "number_format.hpp"

namespace assay::reporting {
namespace {

/// Less is worse. A verdict of a later version is the worst.
std::pair<ptrdiff_t, double> rank_of(const Value& finding) {
  constexpr std::array<std::string_view, 5> verdicts{"ok", "slow", "differs", "failed", "missing"};
  const Value& value = finding["value"];
  double least_ratio = 1;
  for (const char* key : {"median", "baseline"}) {
    if (const Value& norm = finding[key]; is_finite(value) && is_finite(norm) && norm.real() > 0)
      least_ratio = std::min(least_ratio, value.real() / norm.real());
  }
  return {verdicts.end() - std::ranges::find(verdicts, text_in(finding["verdict"])), least_ratio};
}

DeviceFindings& entry_for(const Finding& finding, std::vector<DeviceFindings>& entries) {
  const std::string& device = finding.device;
  const std::string& uuid = finding.uuid;
  for (DeviceFindings& each : entries) {
    if (each.device == device &&
        (uuid.empty() ? !device.empty() || each.uuid.empty() : each.uuid == uuid))
      return each;
  }
  return entries.emplace_back(DeviceFindings{device, uuid, finding.pci});
}

}  // namespace

uint64_t Fleet::nodes_not_ok() const {
  uint64_t nodes = 0;
  for (const auto& [verdict, count] : counts) nodes += verdict == "ok" ? 0 : count.count();
  return nodes;
}

std::string Fleet::outcome() const {
  Words parts;
  for (const auto& [verdict, count] : counts) {
    if (count != 0 || verdict == "ok")
      parts.push_back(fmt::format("{} {}", count.count(), verdict));
  }
  return fmt::format("{}: {}.", passed ? "Passed" : "Failed", join(parts));
}

std::string Fleet::title() const {
  const Value& baseline = fields["baseline"];
  return fmt::format("{}{}, with a tolerance of {}{}", suite.empty() ? "" : suite + " on ",
                     counted(nodes_not_ok() + fields["counts"]["ok"].count(), "node"),
                     format_setting(fields["tolerance"]),
                     baseline.is_text() ? " and the baseline " + baseline.text() : "");
}

std::string Fleet::model_of(const NodeDevice& device) const {
  return device.group.is_null() ? "" : DeviceGroup{groups.at(device.group.count())}.name;
}

std::string DeviceFindings::identity() const {
  Words parts{uuid, pci, model};
  std::erase(parts, "");
  return join(parts);
}

std::string DeviceFindings::rest(size_t shown) const {
  if (shown >= findings.size()) return "";
  std::map<std::string, size_t> counts;
  for (size_t index = shown; index < findings.size(); ++index) ++counts[findings[index].verdict];
  return fmt::format("and {} more: {}", findings.size() - shown, format_counts(counts));
}

std::vector<DeviceFindings> Node::findings_by_device(const Fleet& fleet) const {
  if (findings.empty()) return {};
  std::vector<DeviceFindings> entries(1);
  for (const Value& each : devices) {
    const NodeDevice device{each};
    entries.push_back({device.id, device.uuid, device.pci, fleet.model_of(device)});
  }
  std::multimap<std::pair<ptrdiff_t, double>, Finding> worst_first;
  for (const Value& finding : findings) worst_first.emplace(rank_of(finding), Finding{finding});
  for (const auto& [rank, finding] : worst_first)
    entry_for(finding, entries).findings.push_back(finding);
  std::erase_if(entries, [](const DeviceFindings& each) { return each.findings.empty(); });
  return entries;
}

}  // namespace assay::reporting
