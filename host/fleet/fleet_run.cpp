#include "host/fleet/fleet_run.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <assay/text.hpp>

#include "common/hash.hpp"
#include "host/fleet/folder_layout.hpp"
#include "host/fleet/hostlist.hpp"
#include "host/fleet/launch_monitor.hpp"
#include "host/fleet/node_status.hpp"
#include "host/fleet/piped_process.hpp"
#include "host/fleet/retests.hpp"
#include "host/report/saved_run.hpp"
#include "host/run/header.hpp"
#include "host/run/interrupt.hpp"
#include "host/run/resume.hpp"
#include "host/suite/suite_reader.hpp"
#include "host/system/files.hpp"
#include "host/system/standard_paths.hpp"

namespace assay::host {
namespace {

/// It exits 0 however its run ends, or MPI would end the other nodes' too.
int run_as_node(Context& context, RunArguments arguments, const FleetRunOptions& options) {
  const std::string fleet_folder = arguments.out;
  const std::string name = options.as_node.empty()
                               ? claim_node_name(fleet_folder, options.as_any_node)
                               : options.as_node;
  serve_as_node(fleet_folder, name, [&](const std::string& folder) {
    arguments.out = folder;
    arguments.only_saves = true;
    return status_of([&] { return run_suites(context, arguments); });
  });
  return exit_success;
}

LaunchOrder order_for(const Context& context, const FleetRunOptions& options) {
  LaunchOrder order{options.launcher, options.launcher_arguments, context.command};
  order.node_command.front() = executable_path();
  std::erase(order.node_command, "--dry-run");
  std::erase(order.node_command, "--sbatch");
  return order;
}

/// With --resume or --retest, the one that the folder holds.
Roster starting_roster(const RunArguments& arguments, const FleetRunOptions& options,
                       const PlannedRun& planned) {
  const RunRequest run = describe_request(planned.suite, arguments.planning.selection,
                                          arguments.parallel, planned.plan);
  const auto earlier = read_roster(arguments.out);
  if (exists(link_record_file(arguments.out)))
    throw InputError({}, arguments.out + " holds links; name another folder for the nodes' runs");
  if (!arguments.resume && !options.retests && (earlier || !layout_of(arguments.out).runs.empty()))
    throw InputError(
        {},
        arguments.out + " holds a run already; name another folder, or add --resume or --retest");
  for (const std::string& name : options.retests ? options.report.nodes : Words{}) {
    if (!exists(path_from(arguments.out, name)) &&
        !(earlier && std::ranges::count(earlier->nodes, name, &RosterEntry::name) > 0))
      throw InputError(
          Position::of("--retest"),
          fmt::format("{} has no node {}; to add one, use --resume", arguments.out, name));
  }
  if (earlier) as_input_error([&] { require_same_run(earlier->run, run); });
  return earlier.value_or(Roster{run, {}});
}

void add_nodes(const FleetRunOptions& options, Roster& roster) {
  const uint64_t count = options.node_count;
  const Words names = options.launcher == Launcher::slurm && count > roster.nodes.size()
                          ? choose_slurm_nodes(count, options.launcher_arguments)
                          : options.report.nodes;
  std::set<std::string> known;
  for (const RosterEntry& node : roster.nodes) known.insert(node.name);
  for (const std::string& name : names) {
    const bool has_room = count == 0 || roster.nodes.size() < count;
    if (has_room && !known.contains(name)) roster.nodes.push_back({name});
  }
  roster.nodes.resize(std::max<size_t>(roster.nodes.size(), count));
  if (options.launcher == Launcher::mpi && count > 0) roster.are_chosen_by_mpi = true;
}

/// Returns the names of the nodes whose runs are complete. One may have been finished by hand, so
/// what once kept it from that is forgotten.
std::set<std::string> find_complete_nodes(Roster& roster, const std::string& folder) {
  std::set<std::string> complete;
  for (RosterEntry& node : roster.nodes) {
    if (node.name.empty()) continue;
    try {
      const RunDigest run = digest(load_run(path_from(folder, node.name)), {});
      if (!run.run.complete) continue;
      complete.insert(node.name);
      if (std::ranges::none_of(run.outcomes, is_fault, &Outcome::status)) node.trouble.reset();
    } catch (const InputError& unread) {
      log(LogLevel::debug, unread.what());
    }
  }
  return complete;
}

std::vector<Launch> launches_for(const LaunchOrder& order, const Words& names, const Roster& roster,
                                 const std::set<std::string>& complete, const std::string& token) {
  const bool takes_any =
      roster.are_chosen_by_mpi && names.empty() && order.launcher == Launcher::mpi;
  const std::set<std::string> named(names.begin(), names.end());
  std::vector<Launch> launches;
  for (size_t node = 0; node < roster.nodes.size(); ++node) {
    const std::string& name = roster.nodes[node].name;
    if (complete.contains(name)) continue;
    // MPI cannot be told to leave some out, but those have nothing left to measure.
    if (takes_any) return {launch_any(order, roster, token)};
    if (named.empty() ? !name.empty() : named.contains(name))
      launches.push_back(launch_one(order, roster, node));
  }
  return launches;
}

}  // namespace

void check_launch_options(const RunArguments& arguments, const FleetRunOptions& options,
                          const std::string& node_file, Diagnostics& diagnostics) {
  if (contains(arguments.source.suites, "-"))
    throw InputError({}, "the nodes cannot read standard input; name a file that they share");
  if (!diagnostics.errors().empty()) return;  // An option that was refused would look absent.
  const std::string program = program_of(options.launcher);
  if (options.prints_script && options.launcher != Launcher::slurm)
    diagnostics.error(Position::of("--launcher"), "--sbatch is for slurm");
  if (!options.prints_script && !find_program(program))
    diagnostics.error(Position::of("--launcher"),
                      "there is no program " + program + " on the PATH");
  if (options.node_count > 0 || !options.report.nodes.empty()) return;
  if (!arguments.resume || !exists(node_file)) {
    diagnostics.error({}, "say which nodes, with --nodes N or --nodelist LIST");
  } else if (options.prints_script) {
    diagnostics.error({}, "--sbatch needs --nodes or --nodelist");
  }
}

int print_sbatch_script(Context& context, const FleetRunOptions& options) {
  const Words& names = options.report.nodes;
  const std::string nodes = names.empty() ? "--nodes=" + std::to_string(options.node_count)
                                          : "--nodelist=" + compress_hostlist(names);
  context.diagnostics.attempt({},
                              [&] { print(sbatch_script(nodes, order_for(context, options))); });
  context.diagnostics.require_none();
  return exit_success;
}

int run_fleet(Context& context, const RunArguments& arguments, FleetRunOptions options) {
  if (!options.as_node.empty() || !options.as_any_node.empty())
    return run_as_node(context, arguments, options);
  Diagnostics& diagnostics = context.diagnostics;
  check_launch_options(arguments, options, roster_file(arguments.out), diagnostics);
  Suite suite = join_suites(read_suites(arguments.source, diagnostics));
  const PlannedRun planned(std::move(suite), without_devices(), context.discovery(), diagnostics);
  const std::string& folder = options.report.folder = arguments.out;
  options.report.formats = arguments.formats;
  const FleetReport report(context, options.report);

  const Words& names = options.report.nodes;
  if (options.prints_script) return print_sbatch_script(context, options);

  Roster roster = starting_roster(arguments, options, planned);
  diagnostics.attempt(Position::of("--nodes"), [&] { add_nodes(options, roster); });
  diagnostics.require_none();
  const std::string token = hash_text(machine_name() + utc_now() + std::to_string(getpid()));
  const Words retested = options.retests ? names : Words{};
  std::set<std::string> complete = find_complete_nodes(roster, folder);
  for (const std::string& name : retested) complete.erase(name);
  const auto launches = launches_for(order_for(context, options), names, roster, complete, token);
  if (arguments.dry_run) {
    for (const Launch& launch : launches) print(printable(shell_text(launch.command)) + "\n");
    return exit_success;
  }
  as_input_error([&] {
    make_folder(folder);
    report.check_destinations();
    write_roster(folder, roster);
    for (const std::string& name : retested) set_run_aside(path_from(folder, name));
  });

  unsetenv("SLURMD_NODENAME");  // MPI would hand this machine's name to every node.
  defer_interrupts();
  const bool all_succeeded = monitor_launches(launches, options.wait, folder, roster);
  for (const RosterEntry& node : roster.nodes) drop_claim(folder, node.name, token);
  const auto worst = report.write_after_measuring();
  log(LogLevel::terse, "saved in " + folder);
  return exit_status(all_succeeded && worst && worst < Health::failed);
}

}  // namespace assay::host
