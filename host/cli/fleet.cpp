#include <algorithm>

#include "host/cli/commands.hpp"
#include "host/fleet/fleet_run.hpp"
#include "host/fleet/health_check.hpp"
#include "host/fleet/hostlist.hpp"
#include "host/fleet/link_report.hpp"
#include "host/fleet/link_run.hpp"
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

/// Removes what follows the -- of `fleet VERB`, which the parser would take for suites.
Words take_launcher_arguments(Words& command, const char* verb) {
  const Words name{"fleet", verb};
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
                 "How much slower a device may be: 10%; or a link: 20%");
  command.text("--baseline", to.baseline, "DIR",
               "Also compare each device with its rates in this earlier fleet");
}

void add_min_rate(const Command& command, FleetReportOptions& to) {
  command.parsed("--min-rate", to.min_gbps, parse_gbps, "RATE",
                 "What every link must carry each way, such as 20GB/s");
}

void add_launch_options(const Command& command, FleetRunOptions& fleet) {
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
  command.flag("--sbatch", fleet.prints_script, "Print a script for sbatch, and run nothing")
      ->excludes("--dry-run");
  command.flag("--retest", fleet.retests, "Measure these nodes of --out afresh")
      ->needs("--nodelist")
      ->excludes("--resume");
}

void add_fleet_run(const Command& group) {
  static RunArguments run;
  static FleetRunOptions fleet;
  fleet.launcher_arguments = take_launcher_arguments(group.context().command, "run");
  const Command command =
      group.add("run", "Start a run on each node; what follows -- is the launcher's",
                [](Context& context) { return run_fleet(context, run, fleet); });
  add_run_options(command, run);
  add_execution_options(command, run);
  CLI::App& app = command.app();
  app.get_option("--out")->required()->description("A folder that the nodes share");
  app.get_option("--dry-run")->description("Print the launcher's commands, and run none");
  add_launch_options(command, fleet);
  command.parsed("--wait", fleet.wait, parse_wait, "TIME",
                 "How long to wait for a node to start, and for each status: 30min");
  add_judging_options(command, fleet.report);
  app.add_option("--as-node", fleet.as_node)->group("");
  app.add_option("--as-any-node", fleet.as_any_node)->group("");
}

uint64_t parse_partners(const std::string& text) {
  return lower(text) == "all" ? 0 : CountParser{1, 100'000}(text);
}

void add_fleet_links(const Command& group) {
  static RunArguments run;
  static FleetRunOptions fleet{.wait = std::chrono::minutes(5)};
  static std::optional<uint64_t> partners;
  fleet.launcher_arguments = take_launcher_arguments(group.context().command, "links");
  const Command command =
      group.add("links", "Measure pairs of nodes, and name the bad node or the bad link",
                [](Context& context) { return run_links(context, run, fleet, partners); });
  add_run_options(command, run);
  command.app().get_option("--out")->required()->description("A folder for the measurements");
  command.app().get_option("--dry-run")->description("Print the pairs, and measure none");
  command.flag("--resume", run.resume, "Measure the pairs that --out lacks");
  add_launch_options(command, fleet);
  command.parsed("--partners", partners, parse_partners, "N",
                 "How many others each node meets: all");
  command.parsed("--wait", fleet.wait, parse_time_limit, "TIME",
                 "How long a pair may take, with its wait for the nodes: 5min");
  command.parsed("--tolerance", fleet.report.tolerance, parse_share, "SHARE",
                 "How much slower than the usual rate a pair may be: 20%");
  add_min_rate(command, fleet.report);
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
  add_fleet_links(group);
  add_fleet_health(group);

  static FleetReportOptions report;
  const Command command =
      group.add("report", "Compare the nodes' saved runs, and name the bad nodes",
                [](Context& context) { return report_fleet(context, report); });
  command
      .text("DIR", report.folder, " ",
            "A folder with a run's folder for each node, or that of `fleet links`")
      ->required();
  command.add_formats(report.formats);
  command.parsed("--nodelist", report.nodes, expand_hostlist, "LIST",
                 "The nodes to expect; one that left no run is missing");
  add_judging_options(command, report);
  add_min_rate(command, report);
}

}  // namespace assay::host
