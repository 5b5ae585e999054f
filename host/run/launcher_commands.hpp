// The commands that have mpirun or srun start the agents of a collective's ranks.
#pragma once

#include "host/plan/cluster.hpp"

namespace assay::host {

/// The program that it needs.
const char* program_of(Launcher launcher);

/// Of the mpirun on the PATH. The others take the options of MPICH's Hydra.
bool is_open_mpi();

/// Slurm and MPICH pass the environment on, and Open MPI only the variables that these options
/// name. Those of the launchers are left to them.
Words forwarded_environment();

/// What starts one agent. A node's name may follow it.
Words agent_command();

/// One command for all of them.
Words command_for_ranks(const Cluster& cluster, uint64_t per_node);

}  // namespace assay::host
