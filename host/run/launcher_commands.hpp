// The commands that have mpirun or srun start the agents of a collective's ranks.
#pragma once

#include <optional>

#include "host/plan/cluster.hpp"

namespace assay::host {

/// The program that it needs.
const char* program_of(Launcher launcher);

/// In one of scontrol's lines of KEY=VALUE. Empty if it has none.
std::string scontrol_value(const std::string& line, const std::string& key);

/// How many a job may have there, which leaves out any that are kept for the system.
std::optional<uint64_t> slurm_cpus_of(const std::string& node);

/// A step inherits its job's --gpus, a total that fewer nodes lack. This is the option that gives
/// it these nodes' share instead; none if the job has no --gpus.
Words gpus_for_step(const Words& nodes);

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
