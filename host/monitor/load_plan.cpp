#include "host/monitor/load_plan.hpp"

#include <algorithm>

#include "host/plan/targets.hpp"
#include "host/suite/quantity.hpp"

namespace assay::host {

namespace {

/// A card that has fallen off the bus must not pass its load by being skipped.
void require_named_devices(const CaseGroup& group) {
  for (const uint64_t index : group.front().settings->devices) {
    const auto is_there = [&](const PlannedCase& each) {
      return each.about.device == index && each.facts != nullptr;
    };
    if (std::ranges::any_of(group, is_there)) continue;
    const auto& verdict = group.back().verdict;
    throw Failed("there is no device " + std::to_string(index) + " to load" +
                 (verdict && !group.back().about.device ? ": " + verdict->message
                                                        : "; see `assay list devices`"));
  }
}

CaseGroup chosen_from(const CaseGroup& group, const Words& preferred, bool is_any_backend) {
  CaseGroup chosen;
  for (Candidates& candidates : candidates_in(group)) {
    const PlannedCase& first = *candidates.front();
    const auto is_same_hardware = [&](const PlannedCase& other) {
      return other.facts != nullptr && other.about.backend != first.about.backend &&
             is_one_device(*other.facts, *first.facts);
    };
    const bool is_absent = first.verdict && first.verdict->status == Status::skipped;
    if (is_any_backend &&
        (is_absent || (first.facts != nullptr && std::ranges::any_of(chosen, is_same_hardware))))
      continue;
    std::ranges::stable_sort(candidates, {}, [&](const PlannedCase* each) {
      return std::ranges::find(preferred, each->about.solution);
    });
    for (const PlannedCase* each : candidates) chosen.push_back(*each);
  }
  return chosen.empty() ? group : chosen;
}

}  // namespace

Suite suite_for(const Profile& profile, const std::vector<uint64_t>& devices,
                Discovery& discovery) {
  const Position at = Position::of("the profile");
  Suite suite;
  suite.name = "load";
  suite.description = profile.description;
  suite.measure_ceilings = false;
  for (const auto& [key, value] : profile.metadata) suite.metadata.set(key, value);

  Settings settings;
  settings.backends = {{profile.backend, at}};
  settings.devices = devices;
  if (profile.threads != cpus_available()) settings.threads = {profile.threads};
  if (!profile.deterministic)
    settings.seed = static_cast<uint64_t>(Clock::now().time_since_epoch().count()) % 1'000'000'000;

  for (const std::string& name :
       profile.workload == "all" ? discovery.catalogue().load.workloads : Words{profile.workload}) {
    Grid params;
    try {
      const WorkloadOffer* workload = find_named(discovery.registry().workloads, name);
      if (workload == nullptr || !workload->has_shape) throw Failed("it is not installed");
      const Value shape = discovery.shape_of(*workload, profile.problem_size);
      for (const auto& [key, value] : shape.map())
        params.push_back({{key, at}, {{spell(value), at}}});
    } catch (const Error& error) {
      throw InputError(at, name + " has no problem of " + counted(profile.problem_size, "element") +
                               ": " + error.what());
    }
    suite.benchmarks.push_back({{name, at}, {params}, {}, {}, {}, settings});
  }
  return suite;
}

std::vector<Candidates> candidates_in(const CaseGroup& group) {
  std::vector<Candidates> devices;
  for (const PlannedCase& each : group) {
    if (devices.empty() || devices.back().front()->about.device_id() != each.about.device_id())
      devices.emplace_back();
    devices.back().push_back(&each);
  }
  return devices;
}

void choose_for_load(Plan& plan, const Profile& profile, const Catalogue& catalogue) {
  const Words& preferred =
      profile.deterministic ? catalogue.load.repeatable_solutions : catalogue.load.solutions;
  for (CaseGroup& group : plan) {
    require_named_devices(group);
    group = chosen_from(group, preferred, profile.backend == "all" || profile.backend == "gpu");
  }
}

}  // namespace assay::host
