#include "host/monitor/load_plan.hpp"

#include <algorithm>

#include "host/suite/quantity.hpp"

namespace assay::host {

Suite suite_for(const Profile& profile, const std::vector<uint64_t>& devices, Survey& survey) {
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
       profile.workload == "all" ? survey.catalogue().load.workloads : Words{profile.workload}) {
    Grid params;
    try {
      const WorkloadOffer* workload = find_named(survey.registry().workloads, name);
      if (workload == nullptr || !workload->has_shape) throw Failed("it is not installed");
      const Value shape = survey.shape_of(*workload, profile.problem_size);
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

std::vector<Candidates> choose_candidates(const Heat& heat, const Profile& profile,
                                          const Catalogue& catalogue) {
  const Words& liked =
      profile.deterministic ? catalogue.load.repeatable_solutions : catalogue.load.solutions;
  const bool is_any_backend = profile.backend == "all" || profile.backend == "gpu";
  std::vector<Candidates> devices;
  for (const PlannedCase& each : heat) {
    if (devices.empty() || devices.back().front()->about.device_id() != each.about.device_id())
      devices.emplace_back();
    devices.back().push_back(&each);
  }

  std::vector<Candidates> chosen;
  for (Candidates& candidates : devices) {
    const PlannedCase& first = *candidates.front();
    const auto is_twin = [&](const Candidates& earlier) {
      const PlannedCase& other = *earlier.front();
      return other.facts != nullptr && other.about.backend != first.about.backend &&
             is_one_device(*other.facts, *first.facts);
    };
    const bool is_absent = first.verdict && first.verdict->status == Status::skipped;
    if (is_any_backend &&
        (is_absent || (first.facts != nullptr && std::ranges::any_of(chosen, is_twin))))
      continue;
    std::ranges::stable_sort(candidates, {}, [&](const PlannedCase* each) {
      return std::ranges::find(liked, each->about.solution);
    });
    chosen.push_back(std::move(candidates));
  }
  return chosen.empty() ? devices : chosen;
}

}  // namespace assay::host
