#include <algorithm>

#include "host/cli/commands.hpp"
#include "host/fleet/fleet_run.hpp"
#include "host/fleet/health_check.hpp"
#include "host/fleet/hostlist.hpp"
#include "host/suite/node_reader.hpp"
#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

Duration parse_wait(const std::string& text) {
  const Duration wait = parse_time_limit(text);
  if (wait < std::chrono::seconds(2))
    throw Invalid("nodes signal once a second, so it must be 2s or more");
  return wait;
}

/// Removes what follows the -- of `fleet run`, which the parser would take for suites.
Words take_launcher_arguments(Words& command) {
  const Words name{"fleet", "run"};
  const auto dashes = std::ranges::find(command, "--");
  if (dashes == command.end() ||
      std::search(command.begin(), dashes, name.begin(), name.end()) == dashes)
    return {};
  Words taken(dashes + 1, command.end());
  command.erase(dashes, command.end());
  return taken;
}

void add_judging_options(const Command& command, FleetReportOptions& to) {
  command.parsed("--tolerance", to.tolerance, parse_share, "SHARE",
                 "How much slower a device may be: 10%");
  command.text("--baseline", to.baseline, "DIR",
               "Also compare each device with its rates in this earlier fleet");
}

void add_fleet_run(const Command& group) {
  static RunArguments run;
  static FleetRunOptions fleet;
  fleet.launcher_arguments = take_launcher_arguments(group.context().command);
  const Command command =
      group.add("run", "Start a run on each node; what follows -- is the launcher's",
                [](Context& context) { return run_fleet(context, run, fleet); });
  add_run_options(command, run);
  add_execution_options(command, run);
  CLI::App& app = command.app();
  app.get_option("--out")->required()->description("A folder that the nodes share");
  app.get_option("--dry-run")->description("Print the launcher's commands, and run none");
  command
      .parsed("--launcher", fleet.launcher, parse_choice<Launcher>, "slurm|mpi",
              "What starts the runs")
      ->required();
  command.parsed("--nodes", fleet.node_count, CountParser{1, 100'000}, "N",
                 "How many nodes; the launcher chooses which");
  command
      .parsed("--nodelist", fleet.report.nodes, expand_hostlist, "LIST",
              "These, such as node[01-32]")
      ->excludes("--nodes");
  command.parsed("--wait", fleet.wait, parse_wait, "TIME",
                 "How long to wait for a node to start, and for each status: 30min");
  command.flag("--sbatch", fleet.prints_script, "Print a script for sbatch, and run nothing")
      ->excludes("--dry-run");
  command.flag("--retest", fleet.retests, "Replace these nodes' runs in --out with new ones")
      ->needs("--nodelist")
      ->excludes("--resume");
  add_judging_options(command, fleet.report);
  app.add_option("--as-node", fleet.as_node)->group("");
  app.add_option("--as-any-node", fleet.as_any_node)->group("");
}

void add_fleet_health(const Command& group) {
  static RunArguments run;
  static HealthOptions health;
  const Command command =
      group.add("health", "Check this node against its own baseline, and answer in one line",
                [](Context& context) { return check_health(context, run, health); });
  add_suite_options(command, run.source);
  command.text("--baseline", health.baseline, "DIR", "Keeps each node's first run that passes")
      ->required();
  command.parsed("--tolerance", health.tolerance, parse_share, "SHARE",
                 "How much slower a device may be: 10%");
  command.parsed("--wait", health.time_limit, parse_wait, "TIME", "How long the run may take: 30s");
}

}  // namespace

void add_fleet(Command& program) {
  const Command group = program.group("fleet", "Run a suite on many nodes, and name the bad ones");
  add_fleet_run(group);
  add_fleet_health(group);

  static FleetReportOptions report;
  const Command command =
      group.add("report", "Compare the nodes' saved runs, and name the bad nodes",
                [](Context& context) { return report_fleet(context, report); });
  command.text("DIR", report.folder, " ", "A folder with a run's folder for each node")->required();
  command.add_formats(report.formats);
  command.parsed("--nodelist", report.nodes, expand_hostlist, "LIST",
                 "The nodes to expect; one that left no run is missing");
  add_judging_options(command, report);
}

}  // namespace assay::host
