#include "host/results/fleet.hpp"

#include <algorithm>
#include <cmath>

#include "host/results/case.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

Value group_document(const Group& group) {
  Value::List cases;
  for (const Column& column : group.columns) {
    cases.emplace_back(Value::Map{{"id", column.id},
                                  {"metric", column.metric},
                                  {"median", to_value(column.median)},
                                  {"spread", to_value(column.spread)},
                                  {"devices", column.devices}});
  }
  return Value::Map{{"name", group.name},
                    {"backend", group.backend},
                    {"devices", group.devices},
                    {"cases", std::move(cases)}};
}

Value device_document(const Fleet& fleet, const FleetNode& node, const FleetDevice& device) {
  const Value id = fleet.id_of(device);
  Health verdict = Health::ok;
  for (const FleetFinding& finding : node.findings) {
    if (finding.device == id) verdict = std::max(verdict, finding.verdict);
  }
  if (verdict == Health::ok && node.verdict() == Health::missing) verdict = Health::missing;
  Value::List ratios;
  for (const Column& column : fleet.groups[device.group].columns) {
    const double rate = device.rate(ratios.size());
    ratios.push_back(rate > 0 && column.median ? std::round(1e4 * rate / *column.median) / 1e4
                                               : Value());
  }
  return Value::Map{{"id", id},
                    {"group", device.group},
                    {"uuid", device.facts["uuid"]},
                    {"pci", device.facts["pci"]},
                    {"driver", device.facts["driver"]},
                    {"verdict", name_of(verdict)},
                    {"ratios", std::move(ratios)}};
}

Value finding_document(const FleetFinding& finding, const Value::List& devices) {
  const auto found =
      std::ranges::find(devices, finding.device, [](const Value& each) { return each["id"]; });
  const Value unknown;
  const Value& device = found != devices.end() ? *found : unknown;
  return Value::Map{{"verdict", name_of(finding.verdict)},
                    {"device", finding.device},
                    {"uuid", device["uuid"]},
                    {"pci", device["pci"]},
                    {"id", finding.id},
                    {"metric", finding.metric},
                    {"value", finding.value},
                    {"median", finding.median},
                    {"baseline", finding.baseline},
                    {"reason", finding.reason}};
}

}  // namespace

Health FleetNode::verdict() const {
  Health worst = Health::ok;
  for (const FleetFinding& finding : findings) worst = std::max(worst, finding.verdict);
  return worst;
}

bool Fleet::has_passed() const {
  return std::ranges::all_of(nodes, [](const FleetNode& node) { return node.findings.empty(); });
}

std::string Fleet::id_of(const FleetDevice& device) const {
  return device_name(groups[device.group].backend, device.index);
}

Value fleet_heading(const Fleet& fleet) {
  Value counts;
  for (const std::string& name : all_names<Health>())
    counts.set(name,
               std::ranges::count(fleet.nodes, enum_named<Health>(name), &FleetNode::verdict));
  Value::List groups;
  for (const Group& group : fleet.groups) groups.push_back(group_document(group));
  return Value::Map{{"format", fleet_format},       {"suite", fleet.suite},
                    {"tolerance", fleet.tolerance}, {"baseline", to_value(fleet.baseline)},
                    {"passed", fleet.has_passed()}, {"counts", counts},
                    {"hostlist", fleet.hostlist},   {"notes", to_value(fleet.notes)},
                    {"groups", std::move(groups)}};
}

Value node_document(const Fleet& fleet, const FleetNode& node) {
  Value::List devices;
  for (const FleetDevice& device : node.devices)
    devices.push_back(device_document(fleet, node, device));
  Value::List findings;
  for (const FleetFinding& finding : node.findings)
    findings.push_back(finding_document(finding, devices));
  Value document = Value::Map{{"name", node.name}, {"verdict", name_of(node.verdict())}};
  document.set("findings", std::move(findings));
  document.set("devices", std::move(devices));
  return document;
}

}  // namespace assay::host
