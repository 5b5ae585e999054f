#include "fleet.hpp"

#include <algorithm>
#include <map>

#include "common/words.hpp"
#include "figures.hpp"
#include "headings.hpp"

namespace assay::wording {
namespace {

/// Less is worse.
std::pair<size_t, double> standing_of(const Value& finding) {
  const Value& value = finding["value"];
  double least_ratio = 1;
  for (const char* key : {"median", "baseline"}) {
    if (const Value& mark = finding[key]; is_finite(value) && is_finite(mark) && mark.real() > 0)
      least_ratio = std::min(least_ratio, value.real() / mark.real());
  }
  return {node_verdicts.size() - gravity_of(finding["verdict"]), least_ratio};
}

Suspect& suspect_for(const Value& finding, std::vector<Suspect>& suspects) {
  const std::string& device = text_in(finding["device"]);
  const std::string& uuid = text_in(finding["uuid"]);
  for (Suspect& each : suspects) {
    if (each.device == device &&
        (uuid.empty() ? !device.empty() || each.uuid.empty() : each.uuid == uuid))
      return each;
  }
  return suspects.emplace_back(Suspect{device, uuid, text_in(finding["pci"]), "", {}});
}

}  // namespace

size_t gravity_of(const Value& verdict) {
  const auto* place = std::find(node_verdicts.begin(), node_verdicts.end(), text_in(verdict));
  return static_cast<size_t>(place - node_verdicts.begin());
}

uint64_t troubled_nodes(const Value& fleet) {
  uint64_t nodes = 0;
  for (const auto& [verdict, count] : fleet["counts"].map())
    nodes += verdict == "ok" ? 0 : count.count();
  return nodes;
}

std::string outcome_of_fleet(const Value& fleet) {
  Words counts;
  for (const auto& [verdict, count] : fleet["counts"].map()) {
    if (count != 0 || verdict == "ok")
      counts.push_back(std::to_string(count.count()) + " " + verdict);
  }
  return (fleet["passed"] == true ? "Passed: " : "Failed: ") + join(counts) + ".";
}

std::string title_of_fleet(const Value& fleet) {
  const uint64_t nodes = troubled_nodes(fleet) + fleet["counts"]["ok"].count();
  const std::string& suite = text_in(fleet["suite"]);
  return (suite.empty() ? "" : suite + " on ") + counted(nodes, "node") + ", with a tolerance of " +
         setting_figure(fleet["tolerance"]) +
         (fleet["baseline"].is_text() ? " and the baseline " + fleet["baseline"].text() : "");
}

const Value& group_of(const Value& device, const Value& fleet) {
  static const Value none;
  return device.has("group") ? fleet["groups"].list().at(device["group"].count()) : none;
}

std::string title_of_group(const Value& group) {
  return text_in(group["name"]) + " on " + text_in(group["backend"]) + ", " +
         counted(group["devices"].count(), "device");
}

std::string Suspect::identity() const {
  Words parts{uuid, pci, model};
  std::erase(parts, "");
  return join(parts);
}

std::string Suspect::rest(size_t shown) const {
  if (shown >= findings.size()) return "";
  std::map<std::string, size_t> counts;
  for (size_t index = shown; index < findings.size(); ++index)
    ++counts[(*findings[index])["verdict"].text()];
  return "and " + std::to_string(findings.size() - shown) + " more: " + listing(counts);
}

std::vector<Suspect> suspects_in(const Value& node, const Value& fleet) {
  if (node["findings"].list().empty()) return {};
  std::vector<Suspect> suspects(1);
  for (const Value& device : node["devices"].list()) {
    suspects.push_back({text_in(device["id"]),
                        text_in(device["uuid"]),
                        text_in(device["pci"]),
                        text_in(group_of(device, fleet)["name"]),
                        {}});
  }
  std::multimap<std::pair<size_t, double>, const Value*> worst_first;
  for (const Value& finding : node["findings"].list())
    worst_first.emplace(standing_of(finding), &finding);
  for (const auto& ranked : worst_first)
    suspect_for(*ranked.second, suspects).findings.push_back(ranked.second);
  std::erase_if(suspects, [](const Suspect& each) { return each.findings.empty(); });
  return suspects;
}

}  // namespace assay::wording
