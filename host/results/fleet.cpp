#include "host/results/fleet.hpp"

#include <algorithm>
#include <cmath>

#include "host/abi/facts.hpp"
#include "host/results/case.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

struct DeviceReport {
  std::string id;
  size_t group;
  std::optional<std::string> uuid;
  std::optional<std::string> pci;
  std::optional<std::string> driver;
  Health verdict = Health::ok;
  std::vector<std::optional<double>> ratios{};  ///< To its group's medians.
  std::vector<std::optional<double>> changes{};

  static constexpr bool writes_nulls = true;
  ASSAY_FIELDS(id, group, uuid, pci, driver, verdict, ratios, changes)
};

struct FindingReport {
  const FleetFinding* finding;
  std::optional<std::string> uuid{};
  std::optional<std::string> pci{};

  static constexpr bool writes_nulls = true;
  static void fields(const FindingReport& self, auto&& field) {
    field("verdict", self.finding->verdict);
    field("device", self.finding->device);
    field("uuid", self.uuid);
    field("pci", self.pci);
    field("id", self.finding->id);
    field("metric", self.finding->metric);
    field("value", self.finding->value);
    field("median", self.finding->median);
    field("baseline", self.finding->baseline);
    field("reason", self.finding->reason);
  }
};

struct NodeReport {
  std::string name;
  Health verdict;
  std::vector<FindingReport> findings{};
  std::vector<DeviceReport> devices{};
  ASSAY_FIELDS(name, verdict, findings, devices)
};

DeviceReport device_report(const Fleet& fleet, const FleetNode& node, const FleetDevice& device) {
  const Facts facts(device.facts);
  DeviceReport report{fleet.id_of(device), device.group, facts.uuid(), facts.pci(), facts.driver()};
  for (const FleetFinding& finding : node.findings) {
    if (finding.device == report.id) report.verdict = std::max(report.verdict, finding.verdict);
  }
  if (report.verdict == Health::ok && node.verdict() == Health::missing)
    report.verdict = Health::missing;
  for (const Column& column : fleet.groups[device.group].columns) {
    const double rate = device.rate(report.ratios.size());
    auto& ratio = report.ratios.emplace_back();
    if (rate > 0 && column.median) ratio = std::round(1e4 * rate / *column.median) / 1e4;
  }
  report.changes = device.changes;
  report.changes.resize(report.ratios.size());
  return report;
}

}  // namespace

Health FleetNode::verdict() const {
  Health worst = Health::ok;
  for (const FleetFinding& finding : findings) worst = std::max(worst, finding.verdict);
  return worst;
}

bool FleetNode::has_finding_about(const std::string& case_id) const {
  return std::ranges::any_of(findings,
                             [&](const FleetFinding& each) { return each.id == case_id; });
}

bool Fleet::has_passed() const {
  return std::ranges::all_of(nodes, [](const FleetNode& node) { return node.findings.empty(); });
}

std::string Fleet::id_of(const FleetDevice& device) const {
  return device_name(groups[device.group].backend, device.index);
}

Value Fleet::counts() const {
  Value counts;
  for (const std::string& name : all_names<Health>())
    counts.set(name, std::ranges::count(nodes, enum_named<Health>(name), &FleetNode::verdict));
  return counts;
}

Value node_document(const Fleet& fleet, const FleetNode& node) {
  NodeReport report{node.name, node.verdict()};
  for (const FleetDevice& device : node.devices)
    report.devices.push_back(device_report(fleet, node, device));
  for (const FleetFinding& finding : node.findings) {
    const auto is_its = [&](const DeviceReport& each) { return finding.device == each.id; };
    const auto device = std::ranges::find_if(report.devices, is_its);
    report.findings.push_back(device != report.devices.end()
                                  ? FindingReport{&finding, device->uuid, device->pci}
                                  : FindingReport{&finding});
  }
  return to_value(report);
}

}  // namespace assay::host
