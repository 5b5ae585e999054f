// The commands that have a lab's own scheduler start a run on each node.
#pragma once

#include "host/fleet/roster.hpp"
#include "host/run/launcher_commands.hpp"

namespace assay::host {

struct LaunchOrder {
  Launcher launcher = Launcher::slurm;
  Words launcher_arguments;
  Words node_command;  ///< What each node runs, before the word that names it.
};

struct Launch {
  Words command;
  std::vector<size_t> nodes;  ///< Places in the roster.
};

/// Slurm's choice of that many nodes, within the allocation if this runs in one. Throws Invalid if
/// it has fewer.
Words choose_slurm_nodes(uint64_t count, const Words& launcher_arguments);

/// So that one that is down holds up no other.
Launch launch_one(const LaunchOrder& order, const Roster& roster, size_t node);
/// MPI chooses them, and they name themselves. `token` must be new.
Launch launch_any(const LaunchOrder& order, const Roster& roster, const std::string& token);

/// One job of all the nodes, in which the order's command runs. `selection` is sbatch's option for
/// them.
std::string sbatch_script(const std::string& selection, const LaunchOrder& order);

}  // namespace assay::host
