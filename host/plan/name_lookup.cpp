#include "host/plan/name_lookup.hpp"

#include "host/results/readings.hpp"
#include "host/results/result.hpp"

namespace assay::host {
namespace {

void add_new(Words& to, const Words& more) {
  for (const std::string& word : more) add_once(to, word);
}

Words metrics_of(const WorkloadOffer& workload, const Registry& registry) {
  Words metrics{"time"};
  add_new(metrics, host_metrics());
  add_new(metrics, standard_readings());
  for (const SensorsOffer& sensors : registry.sensors)
    add_new(metrics, names_of_each(sensors.readings));
  add_new(metrics, names_of_each(workload.metrics));
  for (const SolutionOffer& solution : registry.solutions) {
    if (solution.workload == workload.name) add_new(metrics, names_of_each(solution.metrics));
  }
  return metrics;
}

/// A backend that is known and not installed may have timers that nothing here has.
bool may_have_other_timers(const Settings& settings, const Inventory& inventory) {
  for (const LocatedText& backend : settings.backends) {
    const std::string name = lower(backend.text);
    if (find_named(inventory.catalogue.backends, name) != nullptr &&
        find_named(inventory.registry.backends, name) == nullptr) {
      return true;
    }
  }
  return false;
}

}  // namespace

const WorkloadOffer* find_workload(const LocatedText& name, const OwnWorkloads& own,
                                   const Inventory& inventory, Diagnostics& diagnostics) {
  const auto& workloads = inventory.registry.workloads;
  Words known = names_of_each(workloads);
  for (const auto& [called, workload] : own) {
    if (lower(called) == lower(name.text)) return workload;
    known.push_back(called);
  }
  for (const WorkloadOffer& workload : workloads) {
    if (lower(workload.name) == lower(name.text)) return &workload;
  }
  diagnostics.error(name.at, unknown_name("workload", name.text, known));
  return nullptr;
}

void check_names(const Benchmark& benchmark, const WorkloadOffer& workload,
                 const Inventory& inventory, Diagnostics& diagnostics) {
  const auto check = [&](const std::string& what, const LocatedText& name, const Words& known) {
    if (!contains(known, name.text))
      diagnostics.error(name.at, unknown_name(what, name.text, known));
  };

  Words metrics = metrics_of(workload, inventory.registry);
  if (const auto& counters = benchmark.settings.counters) {
    add_new(metrics, *counters);
    for (const BackendOffer& backend : inventory.registry.backends)
      add_new(metrics, names_of_each(backend.counters));
  }
  for (const auto& [expectation, at, model] : benchmark.expect)
    check("metric", {expectation.metric, at}, metrics);

  const Settings& settings = benchmark.settings;
  if (settings.method.timer && !may_have_other_timers(settings, inventory)) {
    Words timers{"auto", wall_timer};
    for (const BackendOffer& backend : inventory.registry.backends) add_new(timers, backend.timers);
    check("timer", {*settings.method.timer, settings.timer_at}, timers);
  }

  const Words params = names_of_each(workload.params);
  for (const Grid& grid : benchmark.params) {
    for (const Axis& axis : grid) check(workload.name + " parameter", axis.name, params);
  }
}

}  // namespace assay::host
