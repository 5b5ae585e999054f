#include "host/fleet/launcher.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include <assay/error.hpp>
#include <assay/text.hpp>

#include "host/fleet/hostlist.hpp"
#include "host/fleet/piped_process.hpp"
#include "host/system/files.hpp"
#include "host/system/log.hpp"
#include "host/system/standard_paths.hpp"

namespace assay::host {
namespace {

Words operator+(Words one, const Words& other) {
  one.insert(one.end(), other.begin(), other.end());
  return one;
}

/// There each node is a step of that job, as jobs of their own would wait for it to end.
std::optional<std::string> allocation() {
  return environment("SLURM_JOB_ID") ? environment("SLURM_JOB_NODELIST") : std::nullopt;
}

/// Those that a job with these arguments would get.
Words nodes_offered(uint64_t count, const Words& arguments) {
  constexpr std::string_view mark = " on nodes ";
  const CapturedOutput output = capture_output(
      Words{"srun", "--test-only", "--exclusive", "--nodes=" + std::to_string(count)} + arguments +
      Words{"true"});
  for (const std::string& line : output.lines) {
    if (const size_t at = line.find(mark); output.succeeded && at != std::string::npos)
      return expand_hostlist(split(line.substr(at + mark.size()), ' ').at(0));
  }
  return {};
}

std::string partition_in(const Words& arguments) {
  std::string partition;
  for (size_t index = 0; index < arguments.size(); ++index) {
    const std::string& word = arguments[index];
    if (word == "-p" || word == "--partition") {
      if (index + 1 < arguments.size()) partition = arguments[index + 1];
    } else if (word.starts_with("--partition=") || word.starts_with("-p")) {
      partition = word.substr(word.starts_with("-p") ? 2 : word.find('=') + 1);
    }
  }
  return partition;
}

/// All of the partition's: the idle ones first, and those that are down too, so that they are
/// missed.
Words nodes_of_partition(const Words& arguments) {
  const CapturedOutput output =
      capture_output({"sinfo", "--noheader", "--Node", "--format=%N %R %T %P"});
  if (!output.succeeded) throw Invalid("sinfo cannot list the nodes: " + join(output.lines, "; "));
  const Words wanted = split(partition_in(arguments), ',');
  std::array<Words, 3> by_state;
  for (const std::string& line : output.lines) {
    const Words parts = split(line, ' ');
    if (parts.size() != 4 ||
        !(wanted.empty() ? parts[3].ends_with('*') : contains(wanted, parts[1])))
      continue;
    const bool is_busy = parts[2] == "allocated" || parts[2] == "mixed";
    by_state.at(parts[2] == "idle" ? 0 : 2 - static_cast<size_t>(is_busy)).push_back(parts[0]);
  }
  const Words all = by_state[0] + by_state[1] + by_state[2];
  return all.empty() ? all : expand_hostlist(join(all, ","));
}

bool has_option(const Words& arguments, const Words& names) {
  return std::ranges::any_of(arguments, [&](const std::string& word) {
    return contains(names, word.substr(0, word.find('=')));
  });
}

/// An exclusive job gets only the memory that it asks for. Slurm takes one way of asking.
Words all_memory_unless_in(const Words& arguments) {
  return has_option(arguments, {"--mem", "--mem-per-cpu", "--mem-per-gpu"}) ? Words{}
                                                                            : Words{"--mem=0"};
}

/// srun's --exclusive implies --exact, so its task gets only the CPUs that it asks for.
Words job_options(const std::string& node, const Words& arguments) {
  Words options{"--exclusive"};
  if (const auto cpus = slurm_cpus_of(node); cpus && !has_option(arguments, {"--cpus-per-gpu"}))
    options.push_back("--cpus-per-task=" + std::to_string(*cpus));
  return options;
}

/// Without --overlap, a step waits for the step that `fleet run` is in.
Words step_options(const std::string& node) {
  return Words{"--overlap", "--export=ALL"} + gpus_for_step({node});
}

}  // namespace

Words choose_slurm_nodes(uint64_t count, const Words& launcher_arguments) {
  const auto allocated = allocation();
  Words nodes = allocated ? expand_hostlist(*allocated) : nodes_offered(count, launcher_arguments);
  if (!allocated && nodes.size() < count) nodes = nodes_of_partition(launcher_arguments);
  if (nodes.size() < count) {
    throw Invalid(std::string("the ") + (allocated ? "allocation" : "partition") + " has only " +
                  counted(nodes.size(), "node"));
  }
  nodes.resize(count);
  return nodes;
}

Launch launch_one(const LaunchOrder& order, const Roster& roster, size_t node) {
  const std::string& name = roster.nodes[node].name;
  Words start{"mpirun", "-n", "1", "-host", name};
  if (order.launcher == Launcher::slurm) {
    start = {"srun",       "--job-name=assay",   "--nodes=1",
             "--ntasks=1", "--nodelist=" + name, "--cpu-bind=none"};
    start = start + all_memory_unless_in(order.launcher_arguments) +
            (allocation() ? step_options(name) : job_options(name, order.launcher_arguments));
  } else if (is_open_mpi()) {
    start = start + Words{"--bind-to", "none"} + forwarded_environment();
  }
  return {start + order.launcher_arguments + order.node_command + Words{"--as-node=" + name},
          {node}};
}

Launch launch_any(const LaunchOrder& order, const Roster& roster, const std::string& token) {
  std::vector<size_t> nodes(roster.nodes.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  const Words spread =
      is_open_mpi() ? Words{"--map-by", "ppr:1:node", "--bind-to", "none"} + forwarded_environment()
                    : Words{"-ppn", "1", "-disable-auto-cleanup"};
  return {Words{"mpirun", "-n", std::to_string(nodes.size())} + spread + order.launcher_arguments +
              order.node_command + Words{"--as-any-node=" + token},
          nodes};
}

std::string sbatch_script(const std::string& selection, const LaunchOrder& order) {
  // sbatch lacks srun's --mpi, so the command keeps that.
  Words launcher_arguments;
  Words command = order.node_command;
  for (const std::string& word : order.launcher_arguments) {
    if (word.starts_with("--mpi=")) {
      command.insert(command.end(), {"--", word});
    } else {
      launcher_arguments.push_back(word);
    }
  }
  std::string script = "#!/bin/sh\n#SBATCH --job-name=assay --exclusive --no-kill " +
                       shell_text(all_memory_unless_in(launcher_arguments) + Words{selection}) +
                       "\n";
  if (shell_text(launcher_arguments).find('\n') != std::string::npos)
    throw Invalid("an option of sbatch cannot hold a line break");
  if (!launcher_arguments.empty()) script += "#SBATCH " + shell_text(launcher_arguments) + "\n";
  return script + "cd " + shell_text({absolute_path(".")}) + " || exit\nexec " +
         shell_text(command) + "\n";
}

}  // namespace assay::host
