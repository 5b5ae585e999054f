#include "host/fleet/error_counts.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

namespace assay::host {
namespace {

struct ErrorCount {
  double count;
  FleetNode* node;
  const FleetDevice* device;
};

/// `all` are of like devices, the fewest errors first.
void judge_counter(Fleet& fleet, const std::string& name, const std::vector<ErrorCount>& all) {
  constexpr double fewest_errors = 100;  // A sound link corrects a few.
  constexpr double times_the_usual = 10;
  const double usual = all.size() > 1 ? all[(all.size() - 2) / 2].count : 0;
  std::vector<ErrorCount> lesser;
  for (const ErrorCount& each : all) {
    if (each.count < std::max(fewest_errors, times_the_usual * usual)) {
      if (each.count > 0) lesser.push_back(each);
      continue;
    }
    each.node->findings.push_back(
        {.verdict = Health::differs,
         .reason = fmt::format(
             "its {} rose by {:.0f}{}; check its slot, riser and cables", name, each.count,
             all.size() > 1 ? fmt::format(", and that of like devices by {:.0f}", usual) : ""),
         .device = fleet.id_of(*each.device),
         .metric = name,
         .value = each.count,
         .median = usual});
  }
  if (lesser.empty()) return;
  fleet.notes.push_back(fmt::format("{} rose on {}, by at most {:.0f} ({} {}).", name,
                                    counted(lesser.size(), "device"), lesser.back().count,
                                    lesser.back().node->name, fleet.id_of(*lesser.back().device)));
}

}  // namespace

Value error_readings_in(const Value& sensors) {
  Value readings;
  for (const auto& [name, unit] : sensors["units"].map()) {
    // An uncorrected error has failed its case already.
    if (unit == "errors" && sensors.has(name) && !name.ends_with("_uncorrected"))
      readings.set(name, sensors[name]);
  }
  return readings;
}

void note_error_readings(const Value& readings, const std::string& device_id, FleetDevice& device,
                         FleetNode& node) {
  for (const auto& [name, reading] : readings.map()) {
    if (reading.is_number()) {
      device.errors.set(name, device.errors[name].otherwise(0).real() + reading.real());
      continue;
    }
    const auto is_known = [&, &metric = name](const FleetFinding& each) {
      return each.device == device_id && each.metric == metric;
    };
    const double most = reading["max"].otherwise(0).real();
    if (most <= 0 || std::ranges::any_of(node.findings, is_known)) continue;
    node.findings.push_back(
        {.reason =
             fmt::format("its {} is {:.0f}; run `assay doctor` there for the remedy", name, most),
         .device = device_id,
         .metric = name,
         .value = most});
  }
}

void judge_error_counts(Fleet& fleet) {
  std::map<std::pair<size_t, std::string>, std::vector<ErrorCount>> counts;  // By group and name.
  for (FleetNode& node : fleet.nodes) {
    for (const FleetDevice& device : node.devices) {
      for (const auto& [name, count] : device.errors.map())
        counts[{device.group, name}].push_back({count.real(), &node, &device});
    }
  }
  for (auto& [counter, all] : counts) {
    std::ranges::stable_sort(all, {}, &ErrorCount::count);
    judge_counter(fleet, counter.second, all);
  }
}

}  // namespace assay::host
