// The commands that have a lab's own scheduler start a run on each node.
#pragma once

#include <array>

#include "host/fleet/roster.hpp"

namespace assay::host {

enum class Launcher { slurm, mpi };
constexpr std::array<std::string_view, 2> names_of(Launcher /*type*/) { return {"slurm", "mpi"}; }

struct LaunchOrder {
  Launcher launcher = Launcher::slurm;
  Words launcher_arguments;
  Words node_command;  ///< What each node runs, before the word that names it.
};

struct Launch {
  Words command;
  std::vector<size_t> nodes;  ///< Places in the roster.
};

/// The program that it needs.
const char* program_of(Launcher launcher);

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
