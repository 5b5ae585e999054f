#include "node_summary.hpp"

#include <algorithm>
#include <cmath>

#include "reporting/number_format.hpp"

namespace assay::html {
namespace {

/// The nodes that are not ok share this many, but every device at fault keeps one.
constexpr size_t findings_in_a_page = 50'000;

Value thousandths_of(const Value& ratios) {
  constexpr double slack = 1e-9;  // Keeps 0.95, which a double cannot hold, from rounding down.
  Value::List all;
  all.reserve(ratios.list().size());
  for (const Value& ratio : ratios.list()) {
    all.push_back(reporting::is_finite(ratio) ? Value(std::floor(ratio.real() * 1000 + slack))
                                              : Value());
  }
  return all;
}

/// As its group has it: with * for the device's index.
std::string id_in_group(std::string id, const std::string& device) {
  const size_t at = id.find("/" + device + "/");
  if (at == std::string::npos) return id;
  return id.replace(at + 1, device.size(), device.substr(0, device.rfind(':')) + ":*");
}

}  // namespace

NodeSummary::NodeSummary(Value fleet) : fields_(std::move(fleet)) {
  for (const Value& group : fleet_.groups) {
    auto& places = places_.emplace_back();
    size_t place = 0;
    for (const Value& each : group["cases"].list()) places.emplace(each["id"].text(), place++);
  }
}

Value NodeSummary::of(const reporting::Node& node) const {
  Value::List devices;
  for (const Value& device : node.devices) {
    Value& kept = devices.emplace_back();
    for (const char* key : {"id", "group", "uuid", "pci", "driver"}) kept.set(key, device[key]);
    kept.set("thousandths", thousandths_of(device["ratios"]));
    kept.set("marks", marks_of(device, node.findings));
  }
  Value summary = Value::Map{{"name", node.name}, {"verdict", node.verdict}};
  summary.set("devices", std::move(devices));
  summary.set("suspects", suspects_of(node));
  return summary;
}

Value NodeSummary::marks_of(const Value& device, const Value::List& findings) const {
  Value::List marks;
  if (!device.has("group")) return marks;
  const auto& places = places_.at(device["group"].count());
  for (const Value& finding : findings) {
    if (finding["device"] != device["id"] || !finding.has("id")) continue;
    const auto found = places.find(id_in_group(finding["id"].text(), device["id"].text()));
    if (found != places.end()) marks.emplace_back(Value::List{found->second, finding["verdict"]});
  }
  return marks;
}

Value NodeSummary::suspects_of(const reporting::Node& node) const {
  const auto suspects = node.findings_by_device(fleet_);
  const size_t sharers = std::max<size_t>(fleet_.nodes_not_ok() * suspects.size(), 1);
  const size_t shown = std::max<size_t>(findings_in_a_page / sharers, 1);
  Value::List all;
  for (const reporting::DeviceFindings& suspect : suspects) {
    Value::List findings;
    for (size_t index = 0; index < std::min(shown, suspect.findings.size()); ++index) {
      const Value& finding = suspect.findings[index].fields;
      findings.emplace_back(Value::Map{{"id", finding["id"]}, {"reason", finding["reason"]}});
    }
    all.emplace_back(Value::Map{{"device", suspect.device},
                                {"uuid", suspect.uuid},
                                {"pci", suspect.pci},
                                {"model", suspect.model},
                                {"verdict", suspect.worst().verdict},
                                {"count", suspect.findings.size()},
                                {"findings", std::move(findings)},
                                {"rest", suspect.rest(shown)}});
  }
  return all;
}

}  // namespace assay::html
