#include "host/conformance/conformance.hpp"

#include "host/conformance/description.hpp"
#include "host/conformance/sample_streams.hpp"
#include "host/conformance/trials.hpp"
#include "host/run/worker.hpp"
#include "host/system/record.hpp"
#include "host/worker/protocol.hpp"

namespace assay::host {
namespace {

auto ask(const auto& request) { return Worker().ask(request, std::chrono::seconds(10)); }

/// Returns whether it can be examined further.
bool examine_file(const std::string& file, Examination& examination) {
  // Wrong sizes would make the loader misread it, and name another fault.
  const RuleOutcome sizes = examination.hold(Rule::sizes, "the plugin", [&] {
    try {
      ask(CheckTable{TableCheck::sizes, {file}});
    } catch (const Failed&) {
      throw Unsupported("it does not load");
    }
  });
  const auto load = [&] {
    const auto offers = ask(DescribePlugin{file});
    const size_t tables = offers.backends.size() + offers.workloads.size() +
                          offers.solutions.size() + offers.reporters.size() +
                          offers.definers.size() + offers.sensors.size();
    if (tables == 0) throw Wrong("it offers no table of any role");
    ask(CheckTable{TableCheck::roles, {file}});
  };
  if (sizes == RuleOutcome::failed ||
      examination.hold(Rule::loads, "the plugin", load) != RuleOutcome::passed)
    return false;
  examination.hold(Rule::exports, "the plugin", [&] { require_one_export(file); });
  return true;
}

}  // namespace

Examination check_plugin(const std::string& file, const Words& folders) {
  Examination examination;
  if (!examine_file(file, examination)) return examination;

  Discovery discovery(folders, file);
  const Registry& registry = discovery.registry();
  for (const FoundPlugin& other : registry.plugins) {
    if (other.file != file && contains(other.shadowed_by, file))
      log(LogLevel::terse,
          "warning: it would hide all or part of " + other.file + ": " + other.reason);
  }
  const auto examine = [&](const auto& offers, const std::string& role, const auto& schemas_of,
                           const auto& try_it) {
    for (const auto& offer : offers) {
      if (offer.table.file != file) continue;
      const auto require = [&] {
        require_sound_schemas(offer, schemas_of(offer), registry.fact_names());
      };
      if (examination.hold(Rule::schemas, role + " " + offer.name, require) == RuleOutcome::passed)
        try_it(offer);
    }
  };
  using Schemas = std::vector<const FieldSpecs*>;
  examine(
      registry.backends, "backend",
      [](const BackendOffer& it) {
        return Schemas{&it.facts, &it.counters};
      },
      [&](const BackendOffer& it) { try_backend(it, discovery, examination); });
  examine(
      registry.workloads, "workload",
      [](const WorkloadOffer& it) {
        return Schemas{&it.params, &it.metrics};
      },
      [&](const WorkloadOffer& it) { try_workload(it, discovery, examination); });
  examine(
      registry.solutions, "solution", [](const SolutionOffer& it) { return Schemas{&it.metrics}; },
      [&](const SolutionOffer& it) { try_solution(it, discovery, examination); });
  examine(
      registry.reporters, "reporter", [](const ReporterOffer& it) { return Schemas{&it.options}; },
      [&](const ReporterOffer& it) { try_reporter(it, examination); });
  examine(
      registry.sensors, "sensors", [](const SensorsOffer& it) { return Schemas{&it.readings}; },
      [&](const SensorsOffer& it) {
        examination.hold(Rule::refusals, "sensors " + it.name, [&] {
          ask(CheckTable{TableCheck::sensors, it.table});
        });
      });
  examine(
      registry.definers, "definer", [](const DefinerOffer&) { return Schemas{}; },
      [&](const DefinerOffer& it) {
        examination.hold(Rule::refusals, "definer " + it.name, [&] {
          ask(CheckTable{TableCheck::definer, it.table});
        });
      });
  return examination;
}

}  // namespace assay::host
