#include "host/fleet/fleet_digest.hpp"

#include <algorithm>

#include "common/hash.hpp"
#include "host/fleet/error_counts.hpp"
#include "host/fleet/hostlist.hpp"
#include "host/fleet/resolved_suite.hpp"
#include "host/plan/targets.hpp"
#include "host/results/run_header.hpp"
#include "host/results/serial.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

std::string replace_last(std::string text, const std::string& from, const std::string& to) {
  const size_t at = text.rfind(from);
  return at == std::string::npos ? text : text.replace(at, from.size(), to);
}

/// The rate that says most of the work: the larger of the two, or else operations a second.
std::string metric_of(const Result& result) {
  const Work work = result.found.work.value_or(Work{});
  if (work.flops > 0 && static_cast<double>(work.flops) >= work.bytes_moved()) return "gflops";
  return work.bytes_moved() > 0 ? "gbps" : "ops_per_s";
}

/// The index of the other device that a case uses.
std::optional<uint64_t> peer_of(const Case& about, const Workloads& workloads) {
  const WorkloadOffer* workload = find_named(workloads, about.workload);
  if (workload == nullptr) return std::nullopt;
  for (const FieldSpec& field : workload->params) {
    const Value& value = about.params[field.name];
    if (field.type == ASSAY_FIELD_PEER && value.is_integer()) return value.count();
  }
  return std::nullopt;
}

Outcome outcome_of(const Result& result, const Workloads& workloads) {
  const Case& about = result.about;
  Outcome outcome{
      about.id,
      about.device_id(),
      result.found.status,
      result.found.message,
      {replace_last(about.id, "/" + about.device_id() + "/", "/" + about.backend + ":*/"),
       metric_of(result), peer_of(about, workloads)}};
  // A node's pairs may be joined by links of several speeds, so each is a case of its own.
  if (outcome.column.peer && outcome.column.peer != about.device) outcome.column.id = about.id;
  outcome.errors = error_readings_in(result.found.sensors);
  if (!result.time) return outcome;
  outcome.counts_errors = result.found.sensors.has("ecc_uncorrected");
  const Value& rate = result.found.metrics[outcome.column.metric];
  if (rate.is_number() && rate.real() > 0) {
    outcome.rate = rate.real();
  } else {
    outcome.column.metric = "ops_per_s";
    outcome.rate = 1e9 / result.time->median;
  }
  return outcome;
}

Value only(const Value& map, std::initializer_list<const char*> keys) {
  Value kept = Value::Map{};
  for (const char* key : keys) {
    if (map.has(key)) kept.set(key, map[key]);
  }
  return kept;
}

FleetFinding finding_of(const Outcome& outcome) {
  FleetFinding finding{.reason = name_of(outcome.status) + ": " + outcome.message,
                       .id = outcome.id};
  if (!outcome.device.ends_with(unknown_part)) finding.device = outcome.device;
  if (const auto peer = outcome.column.peer)
    finding.peer = device_name(outcome.device.substr(0, outcome.device.find(':')), peer);
  if (outcome.status == Status::missed) {
    finding.verdict = Health::slow;
    finding.reason = outcome.message;
    finding.metric = outcome.column.metric;
    finding.value = outcome.rate;
  }
  return finding;
}

/// A workload, and whether it is soaked: as near as a case can be traced to its entry of the suite.
using EntryKey = std::pair<std::string, bool>;

EntryKey entry_key_of(const Case& about) {
  return {lower(about.workload), about.settings.find("soak=") != std::string::npos};
}

/// Finds the entries with `skip_unavailable: false` of which a device ran no case.
class RequiredEntries {
 public:
  RequiredEntries(const RunResults& results, const ResolvedSuite& suite) {
    for (const RunDevice& device : results.run.devices) facts_[device.id] = &device.facts;
    for (const ResolvedEntry& entry : suite.benchmarks) {
      const EntryKey key{lower(entry.workload), !entry.soak.is_null()};
      is_required_.try_emplace(key, true).first->second &= !entry.skip_unavailable;
    }
    for (const Contest& contest : results.contests) {
      for (const Result& result : contest) {
        if (result.found.status != Status::skipped)
          settled_[entry_key_of(result.about)].insert(result.about.device_id());
      }
    }
  }

  /// True for the first case that is asked about, of each such entry and device. It may have run
  /// through another backend, and a processor need not run what is meant for the other devices.
  bool is_missed_by(const Case& about) {
    const EntryKey key = entry_key_of(about);
    const auto own = facts_.find(about.device_id());
    if (own == facts_.end() || !is_required_[key]) return false;
    const auto stands_in = [&](const std::string& id) {
      const auto other = facts_.find(id);
      return other == own || Facts(*own->second).is_cpu() ||
             (other != facts_.end() && is_one_device(*own->second, *other->second));
    };
    return std::ranges::none_of(settled_[key], stands_in) && told_.emplace(key, own->first).second;
  }

 private:
  std::map<std::string, const Value*> facts_;
  std::map<EntryKey, bool> is_required_;
  std::map<EntryKey, std::set<std::string>> settled_;  ///< The devices that ran it, or failed.
  std::set<std::pair<EntryKey, std::string>> told_;
};

/// Those of entries with `verify: false`. Any other that is not verified has no answer to check.
Words unverified_workloads(const ResolvedSuite& suite) {
  Words names;
  for (const ResolvedEntry& entry : suite.benchmarks) {
    if (!entry.verify) add_once(names, lower(entry.workload));
  }
  return names;
}

std::string setup_of(const RunDigest& digest) {
  const RunHeader& run = digest.run;
  return "the suite " + in_quotes(run.suite) + " (its cases' hash is " + digest.cases_hash +
         ") under assay " + run.version + (run.request.parallel ? " with --parallel" : "");
}

}  // namespace

RunDigest digest(const RunResults& results, const Workloads& workloads) {
  const RunHeader& run = results.run;
  if (!std::ranges::all_of(
          run.devices, [](const RunDevice& each) { return each.index && !each.backend.empty(); }))
    throw Failed("a device of its run lacks its backend or its index");
  const auto suite = from_value<ResolvedSuite>(run.request.resolved_suite);
  const std::string entries =
      packed(to_value(suite.benchmarks)) + packed(to_value(run.request.selection));
  RunDigest summary{{.suite = run.suite,
                     .complete = run.complete,
                     .version = run.version,
                     .machine = run.machine,
                     .devices = run.devices,
                     .request = {.parallel = run.request.parallel},
                     .unmet = run.unmet,
                     .resumed = run.resumed},
                    {},
                    configuration_of(run),
                    hash_text(entries).substr(0, 6)};

  RequiredEntries required(results, suite);
  const Words unverified = unverified_workloads(suite);
  for (const Contest& contest : results.contests) {
    std::vector<const Result*> planned;
    for (const Result& result : contest) planned.push_back(&result);
    std::ranges::stable_sort(planned, {}, &Result::solution_index);
    for (const Result* result : planned) {
      Outcome& outcome = summary.outcomes.emplace_back(outcome_of(*result, workloads));
      if (result->found.validation.verdict == CheckVerdict::not_run) {
        outcome.is_verified = !contains(unverified, lower(result->about.workload));
        outcome.has_answer = !outcome.is_verified;
      }
      if (!run.complete || !required.is_missed_by(result->about)) continue;
      outcome.status = Status::failed;
      outcome.message = "`skip_unavailable` is false, and the device skipped all of " +
                        result->about.workload + ": " + outcome.message;
    }
  }
  return summary;
}

const std::string& host_of(const FleetNode& node) {
  return is_host_name(node.name) ? node.name : node.host;
}

std::string case_id(const Group& group, const Column& column, uint64_t index) {
  return replace_last(column.id, "/" + group.backend + ":*/",
                      "/" + device_name(group.backend, index) + "/");
}

FleetNode& FleetDigest::add(const std::string& name, const RunDigest& digest) {
  setups_[setup_of(digest)].push_back(fleet_.nodes.size());
  configurations_[fleet_.nodes.size()] = digest.configuration;
  if (fleet_.suite.empty()) fleet_.suite = digest.run.suite;
  FleetNode& node = fleet_.nodes.emplace_back(FleetNode{name});
  Words ids;
  for (const RunDevice& device : digest.run.devices) {
    ids.push_back(fleet_.id_of(node.devices.emplace_back(add_device(device))));
  }
  for (const Unmet& unmet : digest.run.unmet)
    node.findings.push_back({.reason = unmet.reason,
                             .device = unmet.device,
                             .metric = unmet.key == "memory" ? "memory_bytes" : unmet.key,
                             .value = unmet.value});

  bool has_a_rate = false;
  bool has_an_answer = false;
  bool has_a_check = false;
  for (const Outcome& outcome : digest.outcomes) {
    if (outcome.status == Status::skipped) note_skip(outcome);
    if (is_fault(outcome.status)) node.findings.push_back(finding_of(outcome));
    const auto place = static_cast<size_t>(std::ranges::find(ids, outcome.device) - ids.begin());
    if (outcome.status == Status::skipped || place == ids.size()) continue;
    FleetDevice& device = node.devices[place];
    note_error_readings(outcome.errors, outcome.device, device, node);
    const size_t column = add_column(device.group, outcome.column);
    if (outcome.rate <= 0) continue;
    // A case that crashed did not learn what work it does.
    Column& shared = fleet_.groups[device.group].columns[column];
    if (shared.devices++ == 0) shared.metric = outcome.column.metric;
    device.rates.resize(std::max(device.rates.size(), column + 1));
    device.rates[column] = outcome.rate;
    has_a_rate = true;
    has_an_answer = has_an_answer || outcome.has_answer;
    has_a_check = has_a_check || (outcome.has_answer && outcome.is_verified);
    if (!outcome.is_verified) unverified_.insert(outcome.column.id);
    if (device.facts["ecc"] != true) device.facts.set("ecc", outcome.counts_errors);
  }
  if (has_an_answer && !has_a_check)
    node.findings.push_back({.reason = "no answer was checked, as it ran with `verify: false`"});
  if (!has_a_rate && node.findings.empty() && digest.run.complete) {
    node.findings.push_back(
        {.reason = "nothing was measured" +
                   (digest.outcomes.empty() ? "" : ": " + digest.outcomes.front().message)});
  }
  return node;
}

FleetNode& FleetDigest::add_missing(const std::string& name, const std::string& reason) {
  return fleet_.nodes.emplace_back(FleetNode{name, {}, {{Health::missing, reason}}});
}

std::optional<size_t> FleetDigest::column_of(size_t group, const std::string& id) const {
  const auto found = columns_[group].find(id);
  return found != columns_[group].end() ? std::optional(found->second) : std::nullopt;
}

std::string FleetDigest::why_skipped(size_t node, const std::string& id) const {
  const auto skips = skips_.find(id);
  if (skips == skips_.end()) return "";
  for (const auto& [reason, nodes] : skips->second) {
    if (std::ranges::binary_search(nodes, node)) return reason;
  }
  return "";
}

FleetDevice FleetDigest::add_device(const RunDevice& device) {
  const std::string& backend = device.backend;
  const auto [place, is_new] = groups_.try_emplace({backend, device.name()}, fleet_.groups.size());
  if (is_new) {
    fleet_.groups.push_back({device.name(), backend});
    columns_.emplace_back();
  }
  ++fleet_.groups[place->second].devices;
  return {device.index.value_or(0), place->second,
          only(device.facts, {"uuid", "pci", "driver", "memory_bytes", "compute_units", "threads",
                              "pcie_gen", "pcie_width"})};
}

size_t FleetDigest::add_column(size_t group, const Column& column) {
  std::vector<Column>& columns = fleet_.groups[group].columns;
  const auto [place, is_new] = columns_[group].try_emplace(column.id, columns.size());
  if (is_new) columns.push_back(column);
  return place->second;
}

void FleetDigest::note_skip(const Outcome& outcome) {
  skips_[outcome.id][outcome.message].push_back(fleet_.nodes.size() - 1);
  skipped_columns_.emplace(outcome.column.id, outcome.message);
}

std::map<std::string, std::string> FleetDigest::never_run() const {
  auto cases = skipped_columns_;
  for (const Group& group : fleet_.groups) {
    for (const Column& column : group.columns) cases.erase(column.id);
  }
  return cases;
}

}  // namespace assay::host
