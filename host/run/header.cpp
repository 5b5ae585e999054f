#include "host/run/header.hpp"

#include <set>

#include <sys/utsname.h>

#include "common/hash.hpp"
#include "host/plan/totals.hpp"
#include "host/suite/suite_reader.hpp"
#include "host/system/files.hpp"
#include "host/system/record.hpp"
#include "host/system/standard_paths.hpp"
#include "host/system/version.hpp"

namespace assay::host {
namespace {

utsname system_names() {
  utsname names{};
  uname(&names);
  return names;
}

Machine describe_machine() {
  const utsname names = system_names();
  return {machine_name(), std::string(names.sysname) + " " + names.release, names.machine};
}

/// So that a run can be told from one with other code.
std::vector<SourceFile> describe_sources(Suite suite, const Plan& plan) {
  Words files;
  for (const OwnPart* part : own_parts_of(suite)) {
    for (const std::string& file : files_named_by(*part)) add_once(files, file);
  }
  std::set<const Offer*> seen{nullptr};
  for (const CaseGroup& group : plan) {
    for (const PlannedCase& each : group) {
      for (const std::string& file : each.files) add_once(files, file);
      for (const Offer* offer : std::array<const Offer*, 2>{each.workload, each.solution}) {
        if (!seen.insert(offer).second || !offer->table.definition) continue;
        for (const std::string& file : offer->table.definition->files) add_once(files, file);
      }
    }
  }
  std::vector<SourceFile> sources;
  for (const std::string& file : files) sources.push_back({file, hash_of_file(file)});
  return sources;
}

}  // namespace

std::string machine_name() {
  return environment("SLURMD_NODENAME").value_or(system_names().nodename);
}

RunRequest describe_request(const Suite& suite, const Selection& selection, bool parallel,
                            const Plan& plan) {
  RunRequest asked{describe_sources(suite, plan), suite_to_value(suite), {}, parallel};
  if (!selection.solutions.empty() || !selection.filters.empty())
    asked.selection = RunSelection{selection.solutions, selection.filters};
  return asked;
}

RunHeader describe_run(const Suite& suite, const Selection& selection, bool parallel,
                       const Plan& plan, const Registry& registry, const Words& command) {
  RunHeader run{.suite = suite.name,
                .description = suite.description,
                .started = utc_now(),
                .version = std::string(version),
                .seed = suite.benchmarks.front().settings.seed,
                .machine = describe_machine(),
                .roofline_version = 2,
                .metadata = suite.metadata,
                .command = command,
                .request = describe_request(suite, selection, parallel, plan)};
  run.totals = plan_totals(suite, plan, registry.fact_names());
  std::set<const Value*> described;
  std::set<std::string> files;
  for (const CaseGroup& group : plan) {
    for (const PlannedCase& each : group) {
      if (each.facts != nullptr && described.insert(each.facts).second) {
        const uint64_t index = each.about.device.value_or(0);
        run.devices.push_back(
            {device_name(each.about.backend, index), each.about.backend, index, *each.facts});
      }
      if (!each.verdict)
        files.insert(
            {each.backend->table.file, each.workload->table.file, each.solution->table.file});
    }
  }
  for (const FoundPlugin& plugin : registry.plugins) {
    if (files.contains(plugin.file))
      run.plugins.push_back({plugin.name, plugin.version, plugin.file, hash_of_file(plugin.file)});
  }
  return run;
}

}  // namespace assay::host
