#include "host/pipeline/planned_run.hpp"

#include <assay/text.hpp>

#include "host/plan/flag_params.hpp"
#include "host/plan/unmet_requirements.hpp"
#include "host/run/code_hash.hpp"
#include "host/run/folder.hpp"
#include "host/run/header.hpp"
#include "host/run/interrupt.hpp"
#include "host/suite/benchmark_reader.hpp"
#include "host/suite/encoding.hpp"
#include "host/suite/suite_file.hpp"
#include "host/suite/suite_reader.hpp"
#include "host/system/files.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

std::set<std::string> stale_cases(const Plan& plan) {
  const CodeHashes hashes = code_hashes_of(plan);
  std::set<std::string> ids;
  for (const PlannedCase* each : cases_in(plan)) {
    if (each->tuned_by == nullptr || each->knobs.map().empty()) continue;
    const std::string& code = hashes.at(each->about.id_with(""));
    if (each->tuned_by->code.value_or(code) != code) ids.insert(each->about.id);
  }
  return ids;
}

}  // namespace

Tunings read_tunings(const std::string& path) {
  try {
    const std::string file = is_folder(path) ? RunFolder{path}.tunings() : path;
    return {plain_text(read_file(file), Position::of(file)), file};
  } catch (const Failed& failure) {
    throw InputError(Position::of("--tuned"), failure.what());
  }
}

std::vector<Suite> read_suites(const SuiteArguments& arguments, Diagnostics& diagnostics) {
  if (arguments.suites.empty() && arguments.workload.empty())
    throw InputError({}, "name a suite, such as one of `assay list suites`, or give --workload");
  const NodePtr overrides = overrides_from(arguments.flags, diagnostics);
  std::vector<Suite> suites;
  const auto add = [&](const NodePtr& tree) {
    suites.push_back(read_suite(*tree, *overrides, diagnostics));
  };
  for (const std::string& name : arguments.suites) add(load_suite_tree(name, diagnostics));
  if (!arguments.workload.empty()) {
    add(single_workload_suite(arguments.workload, arguments.params, diagnostics));
  } else {
    const Grid params =
        read_params(Reader(diagnostics), params_from(arguments.params, diagnostics));
    for (Suite& suite : suites) suite.flag_params = params;
  }
  catch_interrupts();
  return suites;
}

PlannedRun::PlannedRun(Suite its_suite, const PlanOptions& options, Discovery& its_discovery,
                       Diagnostics& diagnostics)
    : discovery(its_discovery), suite(std::move(its_suite)), selection(options.selection) {
  if (!options.tuned.empty()) selection.tuned = &tunings.emplace(read_tunings(options.tuned));
  discovery.use_cluster(options.cluster);
  // They would be this machine's.
  if (options.cluster.is_remote()) suite.read_sensors = suite.measure_ceilings = false;
  const Inventory inventory = discovery.inventory(options.with_devices);
  apply_flag_params(suite, inventory, diagnostics);
  plan = make_plan(suite, selection, inventory, diagnostics);
  unmet = find_unmet(suite.requirements, inventory, diagnostics);
  discovery.rest();
  if (tunings) stale_ids = stale_cases(plan);
  for (const std::string& id : stale_ids)
    diagnostics.warning(Position::of("--tuned"), id + ": " + stale_tuning);
}

RunHeader PlannedRun::header(bool parallel, const Words& command) const {
  RunHeader run = describe_run(suite, selection, parallel, plan, discovery.registry(), command);
  run.unmet = unmet;
  if (const Cluster cluster = discovery.inventory(false).cluster; cluster.is_remote())
    run.machine = {join(cluster.nodes, ",")};
  return run;
}

std::vector<SensorsOffer> PlannedRun::sensors() const {
  return suite.read_sensors ? discovery.registry().sensors : std::vector<SensorsOffer>{};
}

void PlannedRun::refuse_soaks(const char* command) const {
  for (const CaseGroup& group : plan) {
    if (!group.front().settings->soak) continue;
    throw InputError({}, std::string(command) + " cannot run the soak " + group.front().about.id +
                             "; leave it out with --filter");
  }
}

int validate_suites(Context& context, const SuiteArguments& arguments) {
  std::string verdicts;
  for (Suite& suite : read_suites(arguments, context.diagnostics)) {
    read_report_requests(suite.output.formats, run_stream, context.discovery().registry(),
                         context.diagnostics);
    const PlannedRun run(std::move(suite), without_devices(), context.discovery(),
                         context.diagnostics);
    verdicts +=
        printable(run.suite.name) + ": valid, with " + counted(run.plan.size(), "problem") + "\n";
  }
  context.end_checks();
  print(verdicts);
  return exit_success;
}

}  // namespace assay::host
