#include "host/fleet/config_mismatch.hpp"

#include <algorithm>
#include <set>

#include "host/fleet/hostlist.hpp"
#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

/// Counts the values of a fact, and finds the most usual. Of equals that is the greatest, as the
/// newer driver and the wider link are the ones to have.
class Majority {
 public:
  explicit Majority(std::string fact = "") : fact_(std::move(fact)) {}

  void add(const Value& value) {
    if (value.is_null()) return;
    auto tally = std::ranges::find_if(
        tallies_, [&](const Tally& each) { return are_alike(value, each.value); });
    if (tally == tallies_.end()) tally = tallies_.insert(tally, {value});
    ++tally->count;
    ++all_;
    if (tally->count > usual_.count ||
        (tally->count == usual_.count && precedes_naturally(spell(usual_.value), spell(value))))
      usual_ = *tally;
  }

  const Value& usual() const { return usual_.value; }
  bool is_usual(const Value& value) const { return are_alike(value, usual()); }

  /// "31 of 32"
  std::string share() const { return std::to_string(usual_.count) + " of " + std::to_string(all_); }

 private:
  struct Tally {
    Value value;
    uint64_t count = 0;
  };

  bool are_alike(const Value& one, const Value& other) const {
    return one == other || (fact_ == "memory_bytes" && is_same_memory(one, other));
  }

  std::string fact_;
  std::vector<Tally> tallies_;
  Tally usual_;
  uint64_t all_ = 0;
};

void find_unusual_facts(Fleet& fleet) {
  std::vector<std::map<std::string, Majority>> majorities(fleet.groups.size());
  for (const FleetNode& node : fleet.nodes) {
    for (const FleetDevice& device : node.devices) {
      for (const auto& [fact, value] : device.facts.map()) {
        if (fact != "uuid" && fact != "pci")
          majorities[device.group].try_emplace(fact, fact).first->second.add(value);
      }
    }
  }
  for (FleetNode& node : fleet.nodes) {
    for (const FleetDevice& device : node.devices) {
      for (const auto& [fact, majority] : majorities[device.group]) {
        const Value& value = device.facts[fact];
        if (value.is_null() || majority.is_usual(value)) continue;
        node.findings.push_back({.verdict = Health::differs,
                                 .reason = "its " + fact + " is " + spell(value) + ", and " +
                                           majority.share() + " like devices have " +
                                           spell(majority.usual()),
                                 .device = fleet.id_of(device),
                                 .metric = fact,
                                 .value = value,
                                 .median = majority.usual()});
      }
    }
  }
}

/// By group.
std::map<size_t, uint64_t> counts_on(const FleetNode& node) {
  std::map<size_t, uint64_t> counts;
  for (const FleetDevice& device : node.devices) ++counts[device.group];
  return counts;
}

void find_unusual_counts(Fleet& fleet) {
  std::vector<Majority> majorities(fleet.groups.size());
  for (const FleetNode& node : fleet.nodes) {
    for (const auto& [group, count] : counts_on(node)) majorities[group].add(count);
  }
  for (FleetNode& node : fleet.nodes) {
    for (const auto& [group, count] : counts_on(node)) {
      const Majority& majority = majorities[group];
      if (majority.is_usual(count)) continue;
      node.findings.push_back({.verdict = Health::differs,
                               .reason = "it has " + std::to_string(count) + " of " +
                                         fleet.groups[group].title() + ", and " + majority.share() +
                                         " nodes have " + spell(majority.usual()),
                               .metric = "count",
                               .value = count,
                               .median = majority.usual()});
    }
  }
}

/// Whether each model that the node has, and the usual node lacks, is one that its suite requires
/// by a name of its own. A name that fits the usual models too says nothing of this one.
bool are_models_intended(const FleetDigest& fleet_digest, size_t place,
                         const std::set<std::string>& usual_titles) {
  const Fleet& fleet = fleet_digest.fleet();
  const auto is_named = [&](const Group& group) {
    const auto names_only_it = [&](const std::string& glob) {
      const auto fits = [&](const Group& each) {
        return matches_glob(lower(glob), lower(each.name));
      };
      return fits(group) && std::ranges::none_of(fleet.groups, [&](const Group& each) {
               return usual_titles.contains(each.title()) && fits(each);
             });
    };
    return std::ranges::any_of(fleet_digest.configurations().at(place).required_models,
                               names_only_it);
  };
  return std::ranges::all_of(fleet.nodes[place].devices, [&](const FleetDevice& device) {
    const Group& group = fleet.groups[device.group];
    return usual_titles.contains(group.title()) || is_named(group);
  });
}

/// A fleet may have several kinds of node. A kind is odd if one node alone is of it, or if it is
/// the most usual kind with a part lacking.
void find_unusual_models(FleetDigest& fleet_digest) {
  Fleet& fleet = fleet_digest.fleet();
  using Kind = std::set<std::string>;
  const auto kind_of = [&](const FleetNode& node) {
    Kind kind;
    for (const FleetDevice& device : node.devices) kind.insert(fleet.groups[device.group].title());
    return kind;
  };
  const auto spelt = [](const Kind& kind) { return join({kind.begin(), kind.end()}); };
  std::map<Kind, uint64_t> counts;
  for (const FleetNode& node : fleet.nodes) {
    if (!node.devices.empty()) ++counts[kind_of(node)];
  }
  if (counts.size() < 2) return;
  const auto usual = std::ranges::max_element(
      counts, {}, [](const auto& each) { return std::pair(each.second, each.first.size()); });
  for (size_t place = 0; place < fleet.nodes.size(); ++place) {
    FleetNode& node = fleet.nodes[place];
    const Kind kind = kind_of(node);
    if (kind.empty() || kind == usual->first) continue;
    if (!std::ranges::includes(usual->first, kind) &&
        (counts[kind] > 1 || usual->second == 1 ||
         are_models_intended(fleet_digest, place, usual->first)))
      continue;
    node.findings.push_back(
        {.verdict = Health::differs,
         .reason = "it has " + spelt(kind) + ", where most nodes have " + spelt(usual->first),
         .metric = "name",
         .value = spelt(kind),
         .median = spelt(usual->first)});
  }
}

/// Of the devices of one group and one index, as a case with a peer may be for some slots only.
struct Slot {
  uint64_t devices = 0;
  std::vector<uint64_t> rates;  ///< By column: how many have one.
};

void find_gaps_on(FleetDigest& fleet_digest, size_t place, const FleetDevice& device,
                  const Slot& slot) {
  Fleet& fleet = fleet_digest.fleet();
  FleetNode& node = fleet.nodes[place];
  const Group& group = fleet.groups[device.group];
  for (size_t column = 0; column < slot.rates.size(); ++column) {
    if (device.rate(column) > 0 || slot.rates[column] == 0) continue;
    const std::string id = case_id(group, group.columns[column], device.index);
    if (node.has_finding_about(id)) continue;
    const std::string why = fleet_digest.why_skipped(place, id);
    // A few nodes that were asked for more than the rest are no fault of the rest.
    if (why.empty() && 2 * slot.rates[column] < slot.devices) continue;
    node.findings.push_back(
        {Health::differs,
         "it has no time for this case, which " + std::to_string(slot.rates[column]) + " of " +
             counted(slot.devices, "node") + " have" + (why.empty() ? "" : ": " + why),
         fleet.id_of(device), id});
  }
}

/// A case that is skipped here, and measured elsewhere, must not pass for a good one.
void find_gaps(FleetDigest& fleet_digest) {
  const std::vector<FleetNode>& nodes = fleet_digest.fleet().nodes;
  std::map<std::pair<size_t, uint64_t>, Slot> slots;
  for (const FleetNode& node : nodes) {
    if (node.verdict() == Health::missing) continue;
    for (const FleetDevice& device : node.devices) {
      Slot& slot = slots[{device.group, device.index}];
      ++slot.devices;
      slot.rates.resize(std::max(slot.rates.size(), device.rates.size()));
      for (size_t column = 0; column < device.rates.size(); ++column)
        slot.rates[column] += device.rates[column] > 0 ? 1 : 0;
    }
  }
  for (size_t place = 0; place < nodes.size(); ++place) {
    if (nodes[place].verdict() == Health::missing) continue;
    for (const FleetDevice& device : nodes[place].devices)
      find_gaps_on(fleet_digest, place, device, slots[{device.group, device.index}]);
  }
}

void find_unusual_configurations(FleetDigest& fleet_digest) {
  std::map<std::pair<std::string, std::string>, Majority> majorities;
  for (const auto& [place, configuration] : fleet_digest.configurations()) {
    for (const RunProperty& each : configuration.list)
      majorities[{each.name, each.among}].add(each.value);
  }
  for (const auto& [place, configuration] : fleet_digest.configurations()) {
    for (const RunProperty& each : configuration.list) {
      const Majority& majority = majorities.at({each.name, each.among});
      if (each.value.is_null() || majority.is_usual(each.value)) continue;
      fleet_digest.fleet().nodes[place].findings.push_back(
          {.verdict = Health::differs,
           .reason = "its " + each.name + " is " + spell(each.value) + ", and " + majority.share() +
                     " like nodes have " + spell(majority.usual()),
           .metric = each.name,
           .value = each.value,
           .median = majority.usual()});
    }
  }
}

/// A run that is left over from another time says nothing of its node today.
void find_unusual_dates(FleetDigest& fleet_digest) {
  constexpr std::time_t day_s = std::time_t{24} * 3600;
  constexpr std::time_t most_days = 14;
  std::vector<std::pair<std::time_t, size_t>> starts;
  for (const auto& [place, configuration] : fleet_digest.configurations()) {
    if (configuration.started && !configuration.is_retest)
      starts.emplace_back(*configuration.started, place);
  }
  std::ranges::sort(starts);
  for (const auto& [started, place] : starts) {
    const std::time_t lead_s = starts[starts.size() / 2].first - started;
    if (std::abs(lead_s) <= most_days * day_s) continue;
    fleet_digest.fleet().nodes[place].findings.push_back(
        {.verdict = Health::differs,
         .reason = "its run started " + std::to_string(std::abs(lead_s) / day_s) + " days " +
                   (lead_s > 0 ? "before" : "after") + " the median of the nodes' runs",
         .metric = "started"});
  }
}

/// "A or 2 more"
std::string first_of(const Words& ids) {
  return ids.front() + (ids.size() > 1 ? " or " + std::to_string(ids.size() - 1) + " more" : "");
}

}  // namespace

void find_config_mismatches(FleetDigest& fleet_digest) {
  find_unusual_models(fleet_digest);
  find_unusual_counts(fleet_digest.fleet());
  find_unusual_facts(fleet_digest.fleet());
  find_gaps(fleet_digest);
  find_unusual_configurations(fleet_digest);
  find_unusual_dates(fleet_digest);
  if (const auto& ids = fleet_digest.unverified(); !ids.empty())
    fleet_digest.fleet().notes.push_back("Not every answer was checked for " +
                                         first_of({ids.begin(), ids.end()}) + ".");
  std::map<std::string, Words> skipped;
  for (const auto& [id, reason] : fleet_digest.never_run()) skipped[reason].push_back(id);
  for (const auto& [reason, ids] : skipped)
    fleet_digest.fleet().notes.push_back("No device ran " + first_of(ids) + ": " + reason + ".");
}

}  // namespace assay::host
