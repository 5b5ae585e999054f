#include "host/fleet/stragglers.hpp"

#include <fmt/core.h>

#include "common/rates.hpp"
#include "common/text.hpp"
#include "host/fleet/device_identity.hpp"
#include "host/measure/statistics.hpp"
#include "host/suite/diagnostics.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

constexpr double spreads_behind = 4;
constexpr uint64_t fewest_for_a_spread = 16;  // Of fewer, it is mostly chance.
constexpr uint64_t fewest_for_a_median = 3;

std::string percent(double share) { return short_number_text(100 * share) + "%"; }

/// The spread comes from the faster half alone, so that slow devices cannot widen it and hide in
/// it.
void set_median(Column& column, const std::vector<double>& rates) {
  constexpr double upper_quartile_in_deviations = 0.6745;
  if (rates.empty()) return;
  const std::vector<double> ascending = sorted(rates);
  const double centre = quantile(ascending, 0.5);
  column.median = centre;
  if (rates.size() >= fewest_for_a_median)
    column.spread = (quantile(ascending, 0.75) / centre - 1) / upper_quartile_in_deviations;
}

/// How far below the median a healthy device may be.
double allowance(const Column& column, double tolerance) {
  // Two batches of cards look like a wide spread too, and a slow one must not hide in that.
  const double widest = 1.5 * tolerance;
  if (column.devices < fewest_for_a_spread) return tolerance;
  return std::max(tolerance, std::min(spreads_behind * column.spread.value_or(0), widest));
}

void set_medians(Fleet& fleet) {
  std::vector<std::vector<std::vector<double>>> rates;  // By group and column.
  rates.reserve(fleet.groups.size());
  for (const Group& group : fleet.groups) rates.emplace_back(group.columns.size());
  for (const FleetNode& node : fleet.nodes) {
    for (const FleetDevice& device : node.devices) {
      for (size_t column = 0; column < device.rates.size(); ++column) {
        if (device.rates[column] > 0) rates[device.group][column].push_back(device.rates[column]);
      }
    }
  }
  for (size_t group = 0; group < rates.size(); ++group) {
    for (size_t column = 0; column < rates[group].size(); ++column)
      set_median(fleet.groups[group].columns[column], rates[group][column]);
  }
}

const Group* group_like(const Group& group, const Fleet& fleet) {
  const auto found = std::ranges::find_if(fleet.groups, [&](const Group& each) {
    return each.backend == group.backend && each.name == group.name;
  });
  return found != fleet.groups.end() ? &*found : nullptr;
}

void note_limits(const Group& group, Fleet& fleet) {
  const std::string which = group.title();
  if (group.devices < fewest_for_a_median) {
    fleet.notes.push_back(
        "The fleet has only " + counted(group.devices, "device") + " like " + which +
        ", too few for a sure median; give the suite an `expect`, or use --baseline.");
  } else if (std::ranges::any_of(group.columns, [](const Column& column) {
               return column.peer && column.devices > 0 && column.devices < fewest_for_a_median;
             })) {
    fleet.notes.push_back("Too few nodes have each pair of " + which +
                          " for a sure median of the copies between them; give the suite an "
                          "`expect`, or use --baseline.");
  }
  for (const Column& column : group.columns) {
    if (const double allowed = allowance(column, fleet.tolerance); allowed > fleet.tolerance) {
      fleet.notes.push_back("On " + which + ", " + column.id + " varies by " +
                            percent(column.spread.value_or(0)) + ", so only " + percent(allowed) +
                            " below its median counts as slow.");
    }
  }
}

/// One finding for a case, however many ways it is slow in.
FleetFinding& slow_finding(const Fleet& fleet, FleetNode& node, const FleetDevice& device,
                           size_t index, size_t own_findings) {
  const Group& group = fleet.groups[device.group];
  const Column& column = group.columns[index];
  const std::optional<std::string> id = case_id(group, column, device.index);
  const auto own = std::span(node.findings).first(own_findings);
  const auto known = std::ranges::find(own, id, &FleetFinding::id);
  if (known != own.end()) return *known;
  FleetFinding finding{
      Health::slow,           "", fleet.id_of(device), id, column.metric, device.rate(index),
      to_value(column.median)};
  if (column.peer) finding.peer = device_name(group.backend, column.peer);
  return node.findings.emplace_back(std::move(finding));
}

void add_reason(FleetFinding& finding, double rate, double usual, const std::string& of_what) {
  const std::string metric = finding.metric.value_or("");
  finding.reason +=
      (finding.reason.empty() ? "it runs at " + metric_text(rate, metric) + ", " : "; it is ") +
      percent(1 - rate / usual) + " below " + of_what + " " + metric_text(usual, metric);
}

void compare_with_median(const Fleet& fleet, FleetNode& node, const FleetDevice& device,
                         size_t own_findings) {
  const Group& group = fleet.groups[device.group];
  for (size_t index = 0; index < device.rates.size(); ++index) {
    const Column& column = group.columns[index];
    const double rate = device.rates[index];
    const double centre = column.median.value_or(0);
    if (rate <= 0) continue;
    for (FleetFinding& missed : std::span(node.findings).first(own_findings)) {
      if (missed.value == rate && missed.id == case_id(group, column, device.index))
        missed.median = centre;
    }
    if (rate >= centre * (1 - allowance(column, fleet.tolerance))) continue;
    add_reason(slow_finding(fleet, node, device, index, own_findings), rate, centre,
               "the median of " + counted(column.devices, "like device") + ",");
  }
}

/// A device's rate over its own in the baseline, less 1.
struct RateChange {
  double share;
  const FleetNode* node;
  const FleetDevice* device;
};
/// By group and column.
using ChangesByCase = std::map<std::pair<size_t, size_t>, std::vector<RateChange>>;

/// A whole fleet may slow by less than the tolerance, so every case gets its figure.
void note_changes(Fleet& fleet, ChangesByCase changes) {
  const auto signed_percent = [](double share) { return fmt::format("{:+.1f}%", 100 * share); };
  std::multimap<double, std::string> worst_first;
  for (auto& [place, all] : changes) {
    std::ranges::stable_sort(all, {}, &RateChange::share);
    const double median = (all[(all.size() - 1) / 2].share + all[all.size() / 2].share) / 2;
    Group& group = fleet.groups[place.first];
    group.columns[place.second].change = {median, all.front().share, all.back().share, all.size()};
    std::string note =
        fmt::format("Rate since the baseline: {} in {} on {}", signed_percent(median),
                    group.columns[place.second].id, group.title());
    if (all.size() > 1) {
      note += fmt::format(", the median of {} devices, from {} ({} {}) to {}", all.size(),
                          signed_percent(all.front().share), all.front().node->name,
                          fleet.id_of(*all.front().device), signed_percent(all.back().share));
    }
    worst_first.emplace(median, note + ".");
  }
  for (auto& [median, note] : worst_first) fleet.notes.push_back(std::move(note));
}

/// Returns whether the two have a case in common.
bool compare_with_own_past(const Fleet& fleet, FleetNode& node, FleetDevice& device,
                           const FleetDigest& past, const FleetDevice& former,
                           ChangesByCase& changes) {
  bool has_past = false;
  device.changes.resize(device.rates.size());
  for (size_t index = 0; index < device.rates.size(); ++index) {
    const auto column = past.column_of(former.group, fleet.groups[device.group].columns[index].id);
    const double before = column ? former.rate(*column) : 0;
    const double rate = device.rates[index];
    if (before <= 0 || rate <= 0) continue;
    has_past = true;
    device.changes[index] = rate / before - 1;
    changes[{device.group, index}].push_back({rate / before - 1, &node, &device});
    if (rate >= before * (1 - fleet.tolerance)) continue;
    FleetFinding& finding = slow_finding(fleet, node, device, index, node.findings.size());
    finding.baseline = before;
    add_reason(finding, rate, before, "its own earlier");
  }
  return has_past;
}

/// A few nodes that are tested again may all be the slow ones, and as slow as they were. So where
/// the baseline has more like devices, its median counts too. Returns whether it did.
bool compare_with_past_median(const Fleet& fleet, FleetNode& node, const FleetDevice& device,
                              const FleetDigest& past, const Fleet& past_medians) {
  const Group& group = fleet.groups[device.group];
  const Group* former = group_like(group, past_medians);
  if (former == nullptr) return false;
  bool is_judged = false;
  for (size_t index = 0; index < device.rates.size(); ++index) {
    const Column& column = group.columns[index];
    const auto place =
        past.column_of(static_cast<size_t>(former - past_medians.groups.data()), column.id);
    const double rate = device.rates[index];
    if (!place || rate <= 0 || former->columns[*place].devices <= column.devices) continue;
    is_judged = true;
    const Column& past_column = former->columns[*place];
    const double centre = past_column.median.value_or(0);
    if (rate >= centre * (1 - allowance(past_column, fleet.tolerance))) continue;
    FleetFinding& finding = slow_finding(fleet, node, device, index, node.findings.size());
    finding.median = centre;
    add_reason(finding, rate, centre,
               "the baseline's median of " + counted(past_column.devices, "like device") + ",");
  }
  return is_judged;
}

}  // namespace

void find_stragglers(Fleet& fleet, const FleetDigest* past) {
  set_medians(fleet);
  for (const Group& group : fleet.groups) {
    const Group* former = past != nullptr ? group_like(group, past->fleet()) : nullptr;
    const bool has_median = former != nullptr && former->devices >= fewest_for_a_median;
    if (group.devices >= fewest_for_a_median || !has_median) note_limits(group, fleet);
  }
  for (FleetNode& node : fleet.nodes) {
    const size_t own_findings = node.findings.size();
    for (const FleetDevice& device : node.devices)
      compare_with_median(fleet, node, device, own_findings);
  }
}

void find_regressions(Fleet& fleet, const FleetDigest& past) {
  const DeviceIdentities identities(fleet, past.fleet());
  std::unordered_map<std::string, const FleetDevice*> formers;
  for (const FleetNode& node : past.fleet().nodes) {
    for (const FleetDevice& device : node.devices)
      formers[identities.of(past.fleet(), node, device)] = &device;
  }
  Fleet past_medians = past.fleet();
  set_medians(past_medians);
  bool has_judged = false;
  uint64_t without = 0;
  ChangesByCase changes;
  for (FleetNode& node : fleet.nodes) {
    for (FleetDevice& device : node.devices) {
      const auto former = formers.find(identities.of(fleet, node, device));
      const bool has_past =
          former != formers.end() &&
          compare_with_own_past(fleet, node, device, past, *former->second, changes);
      has_judged = compare_with_past_median(fleet, node, device, past, past_medians) || has_past ||
                   has_judged;
      if (!has_past && !device.rates.empty()) ++without;
    }
  }
  if (!has_judged && without > 0) {
    throw InputError(Position::of("--baseline"),
                     "it has no device and case in common with this run; name an earlier fleet of "
                     "the same devices and suite");
  }
  if (without > 0)
    fleet.notes.push_back("The baseline has no case of " + counted(without, "device") +
                          ", so they were not compared with it.");
  note_changes(fleet, std::move(changes));
}

}  // namespace assay::host
