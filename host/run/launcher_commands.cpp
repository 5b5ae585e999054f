#include "host/run/launcher_commands.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include <fmt/core.h>
#include <unistd.h>

#include "common/files.hpp"
#include "common/process.hpp"
#include "host/abi/schema.hpp"
#include "host/run/rank_link.hpp"
#include "host/system/files.hpp"
#include "host/system/log.hpp"
#include "host/system/standard_paths.hpp"
#include "host/system/tcp.hpp"

namespace assay::host {
namespace {

void extend(Words& command, const Words& more) {
  command.insert(command.end(), more.begin(), more.end());
}

Words variable_names() {
  Words names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    names.emplace_back(variable.substr(0, variable.find('=')));
  }
  return names;
}

bool is_of_open_mpi(const std::string& variable) {
  return variable.starts_with("OMPI_") || variable.starts_with("PMIX_");
}

/// Open MPI refuses to start a job from within one, such as a node's run in a fleet.
Words outside_any_job() {
  if (!environment("OMPI_COMM_WORLD_RANK")) return {};
  Words command{"env"};
  for (const std::string& name : variable_names()) {
    if (is_of_open_mpi(name)) extend(command, {"-u", name});
  }
  return command;
}

std::map<std::string, uint64_t> slurm_cpus_by_node() {
  const ProgramResult said =
      run_program({.arguments = {"scontrol", "--oneliner", "show", "nodes"}});
  if (!said.end.succeeded()) {
    log(LogLevel::terse,
        "warning: scontrol cannot count the nodes' CPUs, so a run may get only one; pass "
        "--cpus-per-task after --: " +
            join(split(said.out + said.err, '\n'), "; "));
  }
  std::map<std::string, uint64_t> counts;
  for (const std::string& line : split(said.out, '\n')) {
    std::string usable = scontrol_value(line, "CPUEfctv");  // Since Slurm 22.05.
    if (usable.empty()) usable = scontrol_value(line, "CPUTot");
    counts[scontrol_value(line, "NodeName")] = std::strtoull(usable.c_str(), nullptr, 10);
  }
  return counts;
}

Words scontrol_lines(Words arguments) {
  arguments.insert(arguments.begin(), "scontrol");
  return split(run_program({.arguments = arguments}).out, '\n');
}

/// By node, from lines such as "Nodes=n[1-2] CPU_IDs=0-7 GRES=gpu:a100:4(IDX:0-3),nic:1(IDX:0)".
std::map<std::string, uint64_t> allocated_gpus() {
  const std::string job = environment("SLURM_JOB_ID").value_or("");
  std::map<std::string, uint64_t> counts;
  for (const std::string& line : scontrol_lines({"--details", "show", "job", job})) {
    if (!trim(line).starts_with("Nodes=")) continue;
    uint64_t count = 0;
    for (const std::string& item : split(scontrol_value(line, "GRES"), ',')) {
      const std::string kind = item.substr(0, item.find("(IDX"));
      if (kind.starts_with("gpu:")) count += std::strtoull(&kind[kind.rfind(':') + 1], nullptr, 10);
    }
    for (const std::string& node :
         scontrol_lines({"show", "hostnames", scontrol_value(line, "Nodes")}))
      counts[node] = count;
  }
  return counts;
}

/// A step takes all that its job has. srun's --exclusive implies --exact, so the tasks of a job of
/// their own get only the CPUs that they ask for.
Words share_of_nodes(const Words& nodes, uint64_t per_node) {
  if (environment("SLURM_JOB_ID")) {
    Words options{"--overlap", "--whole"};
    extend(options, gpus_for_step(nodes));
    return options;
  }
  uint64_t fewest = UINT64_MAX;
  for (const std::string& node : nodes) fewest = std::min(fewest, slurm_cpus_of(node).value_or(1));
  return {"--exclusive",
          fmt::format("--cpus-per-task={}", std::max<uint64_t>(fewest / per_node, 1))};
}

Words srun_for_ranks(const Cluster& cluster, uint64_t per_node) {
  Words command{"srun",
                "--job-name=assay",
                fmt::format("--nodes={}", cluster.nodes.size()),
                fmt::format("--ntasks={}", cluster.nodes.size() * per_node),
                fmt::format("--ntasks-per-node={}", per_node),
                "--nodelist=" + join(cluster.nodes, ","),
                "--cpu-bind=none",
                "--kill-on-bad-exit=0",
                "--export=ALL"};
  const bool sets_memory = std::ranges::any_of(
      cluster.arguments, [](const std::string& word) { return word.starts_with("--mem"); });
  if (!sets_memory) command.emplace_back("--mem=0");
  extend(command, share_of_nodes(cluster.nodes, per_node));
  extend(command, cluster.arguments);
  extend(command, agent_command());
  return command;
}

/// Each node has a program of its own, which names it: its host name may be another.
Words mpirun_for_ranks(const Cluster& cluster, uint64_t per_node) {
  const Words nodes = cluster.is_remote() ? cluster.nodes : Words{"localhost"};
  Words slots;
  for (const std::string& node : nodes) slots.push_back(fmt::format("{}:{}", node, per_node));

  Words command = outside_any_job();
  command.emplace_back("mpirun");
  if (is_open_mpi()) {
    extend(command, {"--allow-run-as-root", "--oversubscribe", "--bind-to", "none"});
    // It leaves loopback out, even where there is nothing else.
    if (network_addresses().empty()) extend(command, {"--mca", "oob_tcp_if_include", "lo"});
  } else {
    extend(command, {"-disable-auto-cleanup", "-hosts", join(slots, ",")});
    if (!cluster.is_remote()) extend(command, {"-launcher", "fork"});
  }
  extend(command, cluster.arguments);
  for (size_t place = 0; place < nodes.size(); ++place) {
    if (place > 0) command.emplace_back(":");
    extend(command, {"-n", std::to_string(per_node)});
    if (is_open_mpi()) extend(command, {"-host", slots[place], "-x", rank_contact_variable});
    if (is_open_mpi() && cluster.is_remote()) extend(command, forwarded_environment());
    extend(command, agent_command());
    command.push_back(nodes[place]);
  }
  return command;
}

}  // namespace

const char* program_of(Launcher launcher) {
  return launcher == Launcher::slurm ? "srun" : "mpirun";
}

std::string scontrol_value(const std::string& line, const std::string& key) {
  for (const std::string& word : split(trim(line), ' ')) {
    if (word.starts_with(key + "=")) return word.substr(key.size() + 1);
  }
  return "";
}

std::optional<uint64_t> slurm_cpus_of(const std::string& node) {
  static const auto counts = slurm_cpus_by_node();
  return counts.contains(node) ? std::optional(counts.at(node)) : std::nullopt;
}

Words gpus_for_step(const Words& nodes) {
  if (!environment("SLURM_GPUS")) return {};
  static const auto counts = allocated_gpus();
  uint64_t sum = 0;
  for (const std::string& node : nodes) {
    if (!counts.contains(node)) return {};
    sum += counts.at(node);
  }
  return {fmt::format("--gpus={}", sum)};
}

bool is_open_mpi() {
  static const bool is_it = [] {
    const ProgramResult said = run_program({.arguments = {"mpirun", "--version"}});
    // Under another name than mpirun, Open MPI 4 calls itself OpenRTE.
    const std::string text = said.out + said.err;
    return text.find("Open MPI") != std::string::npos || text.find("OpenRTE") != std::string::npos;
  }();
  return is_it;
}

Words forwarded_environment() {
  Words options;
  for (const std::string& name : variable_names()) {
    if (is_plain_name(name) && name != "HOSTNAME" && !name.starts_with("SLURM") &&
        !is_of_open_mpi(name))
      extend(options, {"-x", name});
  }
  return options;
}

Words agent_command() { return {executable_path(), "rank"}; }

Words command_for_ranks(const Cluster& cluster, uint64_t per_node) {
  return cluster.launcher == Launcher::slurm ? srun_for_ranks(cluster, per_node)
                                             : mpirun_for_ranks(cluster, per_node);
}

}  // namespace assay::host
