// `assay fleet run`: on the machine where it is typed, and on each node that it starts.
#pragma once

#include "host/fleet/fleet_report.hpp"
#include "host/fleet/launcher.hpp"
#include "host/pipeline/run.hpp"

namespace assay::host {

struct FleetRunOptions {
  Launcher launcher = Launcher::slurm;
  Words launcher_arguments{};
  uint64_t node_count = 0;  ///< 0 if the nodes are named, or are those of a roster.
  FleetReportOptions
      report{};  ///< Its `nodes` are those to start. The run gives its folder and formats.
  Duration wait = std::chrono::minutes(30);
  bool prints_script = false;
  bool retests = false;       ///< New runs replace those of the named nodes.
  std::string as_node{};      ///< Set on a node: its name,
  std::string as_any_node{};  ///< or the token under which it is to claim one.
};

/// `node_file` is where an earlier command has kept its nodes, for --resume.
void check_launch_options(const RunArguments& arguments, const FleetRunOptions& options,
                          const std::string& node_file, Diagnostics& diagnostics);
/// One that runs the context's command in a job of all the nodes. Returns the exit status.
int print_sbatch_script(Context& context, const FleetRunOptions& options);

/// Returns the exit status.
int run_fleet(Context& context, const RunArguments& arguments, FleetRunOptions options);

}  // namespace assay::host
