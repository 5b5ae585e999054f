#include "host/fleet/link_run.hpp"

#include <algorithm>
#include <list>
#include <thread>

#include <fmt/core.h>

#include "host/fleet/folder_layout.hpp"
#include "host/fleet/hostlist.hpp"
#include "host/fleet/link_report.hpp"
#include "host/fleet/link_schedule.hpp"
#include "host/fleet/pair_run.hpp"
#include "host/report/destination.hpp"
#include "host/run/header.hpp"
#include "host/run/interrupt.hpp"
#include "host/run/resume.hpp"
#include "host/suite/suite_reader.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

/// The request of a run across any two nodes. It finds the faults of the suite.
RunRequest request_for_pairs(Context& context, const RunArguments& arguments, std::string& name) {
  PlanOptions planning = without_devices();
  planning.cluster = arguments.planning.cluster;
  planning.cluster.nodes = {"first", "second"};
  const PlannedRun planned(join_suites(read_suites(arguments.source, context.diagnostics)),
                           planning, context.discovery(), context.diagnostics);
  context.end_checks();
  name = planned.suite.name;
  return describe_request(planned.suite, arguments.planning.selection, false, planned.plan);
}

Words nodes_for_links(const FleetRunOptions& options) {
  if (options.node_count == 0) return options.report.nodes;
  if (options.launcher == Launcher::mpi)
    throw Invalid("MPI cannot be asked which nodes it has; name them with --nodelist");
  return choose_slurm_nodes(options.node_count, options.launcher_arguments);
}

/// Sets aside what is known of these nodes, so that they are measured afresh.
void forget_nodes(LinkRecord& record, const Words& names) {
  const auto is_named = [&](const LinkMeasurement& each) {
    return contains(names, record.nodes[each.first]) || contains(names, record.nodes[each.second]);
  };
  std::ranges::copy_if(record.measurements, std::back_inserter(record.replaced), is_named);
  std::erase_if(record.measurements, is_named);
}

/// With --resume or --retest, the one that the folder holds. Throws Invalid and Failed.
LinkRecord starting_record(const RunArguments& arguments, const FleetRunOptions& options,
                           const RunRequest& request) {
  const std::string& folder = arguments.out;
  std::optional<LinkRecord> record = read_link_record(folder);
  if (exists(roster_file(folder)) || (!record && !layout_of(folder).runs.empty()))
    throw Invalid(folder + " holds the runs of nodes; name another folder for the links");
  if (!record) {
    if (options.retests) throw Invalid(folder + " holds no links to test again");
    Words nodes = nodes_for_links(options);
    if (nodes.size() < 2) throw Invalid("it takes two nodes or more to have a link");
    std::ranges::sort(nodes, precedes_naturally);
    return {.started = utc_now(), .request = to_value(request), .nodes = std::move(nodes)};
  }
  if (!arguments.resume && !options.retests)
    throw Invalid(folder +
                  " holds links already; name another folder, or add --resume or --retest");
  require_same_run(from_value<RunRequest>(record->request), request);
  for (const std::string& name : options.report.nodes) {
    if (!contains(record->nodes, name))
      throw Invalid(
          fmt::format("{} has no node {}; to add one, name another folder", folder, name));
  }
  if (options.retests) forget_nodes(*record, options.report.nodes);
  if (has_only_failures(*record)) forget_nodes(*record, record->nodes);
  return *record;
}

std::string pair_text(const LinkRecord& record, const NodePair& pair) {
  return record.nodes[pair.first] + "," + record.nodes[pair.second];
}

/// A pair that fails keeps its run and its log.
void measure_round(Context& context, RunArguments arguments, Duration limit,
                   const std::vector<NodePair>& pairs, LinkRecord& record) {
  const uint64_t round = record.rounds();
  const std::string folder = arguments.out;
  const size_t serial = record.measurements.size() + record.replaced.size();
  std::list<PairRun> runs;
  for (const NodePair& pair : pairs) {
    arguments.planning.cluster.nodes = {record.nodes[pair.first], record.nodes[pair.second]};
    arguments.out =
        fmt::format("{}/pairs/{}-{}", folder, serial + runs.size(), pair_text(record, pair));
    runs.emplace_back(context, arguments, limit);
  }
  while (std::ranges::count_if(runs, [](PairRun& each) { return !each.has_ended(); }) > 0)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));

  auto pair = pairs.begin();
  for (const PairRun& run : runs) {
    const NodePair ends = *pair++;
    auto [measurement, case_id] = run.outcome();
    const bool was_cut_short = !measurement.gbps && first_interrupt() != 0;
    if (measurement.gbps || was_cut_short) remove_tree(run.folder());
    if (was_cut_short) continue;
    if (measurement.fault)
      log(LogLevel::terse, pair_text(record, ends) + ": " + *measurement.fault);
    if (record.case_id.empty()) record.case_id = case_id;
    measurement.round = round;
    std::tie(measurement.first, measurement.second) = ends;
    record.measurements.push_back(std::move(measurement));
  }
}

}  // namespace

int run_links(Context& context, RunArguments arguments, const FleetRunOptions& options,
              std::optional<uint64_t> partners) {
  if (arguments.source.suites.empty() && arguments.source.workload.empty())
    arguments.source.suites = {"links"};
  arguments.planning.cluster = {options.launcher, options.launcher_arguments};
  const std::string& folder = arguments.out;
  check_launch_options(arguments, options, link_record_file(folder), context.diagnostics);
  const auto reports = context.reports(arguments.formats, links_stream);
  std::string suite;
  const RunRequest request = request_for_pairs(context, arguments, suite);
  if (options.prints_script) return print_sbatch_script(context, options);

  LinkRecord record;
  context.diagnostics.attempt({}, [&] {
    record = as_input_error([&] { return starting_record(arguments, options, request); });
  });
  context.diagnostics.require_none();
  record.suite = suite;
  record.partners = partners.value_or(record.partners);
  const LinkLimits limits = record.limits = options.report.laid_over(record.limits);
  if (arguments.dry_run) {
    const LinkEvidence evidence(record, limits);
    for (const NodePair& pair : evidence.unmeasured()) print(pair_text(record, pair) + "\n");
    return exit_success;
  }
  as_input_error([&] {
    make_folder(folder);
    require_writable(reports, {link_record_file(folder)});
    write_link_record(folder, record);
  });

  context.discovery().rest();  // Each pair's process is a copy of this one.
  const size_t scheduled = scheduled_pairs(record).size();
  while (first_interrupt() == 0) {
    const std::vector<NodePair> pairs = next_link_round(record, limits);
    if (pairs.empty()) break;
    const size_t left = LinkEvidence(record, limits).unmeasured().size();
    log(LogLevel::normal,
        fmt::format("round {}: {}, {}", record.rounds() + 1, counted(pairs.size(), "pair"),
                    left > 0 ? fmt::format("with {} of {} to go", left, scheduled)
                             : "to find what is at fault"));
    measure_round(context, arguments, options.wait, pairs, record);
    write_link_record(folder, record);
  }
  defer_interrupts();
  const int status = write_link_reports(reports, record, limits);
  log(LogLevel::terse, "saved in " + folder);
  return status;
}

}  // namespace assay::host
