#include <algorithm>

#include "host/cli/commands.hpp"
#include "host/fleet/hostlist.hpp"
#include "host/gate/gate.hpp"
#include "host/suite/node_reader.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

Words parse_wrapper(const std::string& text) {
  Words wrapper = CLI::detail::split_up(text);
  if (wrapper.empty()) throw Invalid("it needs a program");
  if (!find_program(wrapper.front()))
    throw Invalid("there is no program " + in_quotes(wrapper.front()));
  return wrapper;
}

/// Removes what follows the -- of a `run` that names a launcher or nodes.
Words take_arguments_for_ranks(Words& command) {
  const auto dashes = std::ranges::find(command, "--");
  const auto run = std::find(command.begin() + 1, dashes, "run");
  const bool is_launched = std::any_of(run, dashes, [](const std::string& word) {
    return word.starts_with("--launcher") || word.starts_with("--nodelist");
  });
  if (dashes == command.end() || !is_launched || *(run - 1) == "fleet") return {};
  Words taken(dashes + 1, command.end());
  command.erase(dashes, command.end());
  return taken;
}

void find_slurm_nodes(Cluster& cluster) {
  if (cluster.launcher != Launcher::slurm || cluster.is_remote()) return;
  const auto allocated = environment("SLURM_JOB_NODELIST");
  if (!allocated) throw Invalid("outside an allocation, slurm needs --nodelist");
  cluster.nodes = expand_hostlist(*allocated);
}

}  // namespace

void add_output_options(const Command& command, RunArguments& to) {
  command.add_formats(to.formats);
  command.text("--out", to.out, "DIR", "Save journal.jsonl and results.json here");
}

void add_run_options(const Command& command, RunArguments& to) {
  add_suite_options(command, to.source);
  command.list("--solution", to.planning.selection.solutions, "A,B",
               "Only the cases of these solutions");
  command.repeated("--filter", to.planning.selection.filters, "GLOB",
                   "Only the cases whose id matches; * and ? are special");
  add_output_options(command, to);
  command.flag("--dry-run", to.dry_run, "Print the cases' ids, and run none");
}

void add_execution_options(const Command& command, RunArguments& to) {
  command.text("--tuned", to.planning.tuned, "FILE", "Use the knobs that `tune --out` saved");
  command.flag("--parallel", to.parallel, "Measure on all devices at once");
  command.flag("--resume", to.resume, "Resume the run in --out")->needs("--out");
}

void add_run(Command& program) {
  static RunArguments run;
  static GateOptions gate;
  static Cluster& cluster = run.planning.cluster;
  cluster.arguments = take_arguments_for_ranks(program.context().command);
  const Command command =
      program.add("run", "Measure suites, check every answer, and report", [](Context& context) {
        context.diagnostics.attempt(Position::of("--launcher"), [] { find_slurm_nodes(cluster); });
        return gate.against.empty() || run.dry_run ? run_suites(context, run)
                                                   : run_gate(context, run, gate);
      });
  add_run_options(command, run);
  add_execution_options(command, run);
  command
      .parsed("--wrap", run.wrapper, parse_wrapper, "PROGRAM",
              "Launch each case, untimed, under a profiler or a debugger")
      ->excludes("--format", "--out", "--parallel");

  command
      .parsed("--nodelist", cluster.nodes, expand_hostlist, "LIST",
              "Run collectives across these nodes, such as node[01-04]")
      ->excludes("--wrap");
  command
      .parsed("--launcher", cluster.launcher, parse_choice<Launcher>, "mpi|slurm",
              "What starts their ranks; what follows -- is its own")
      ->excludes("--wrap");

  CLI::Option* against =
      command.text("--against", gate.against, "DIR|REVISION",
                   "Alternate with the suite's folder in another checkout, or with a git revision");
  against->excludes("--wrap", "--parallel", "--resume", "--nodelist", "--launcher");
  command.flag("--bisect", gate.bisects, "Exit as `git bisect run` needs: 125 skips a commit")
      ->needs(against)
      ->excludes("--out", "--dry-run");
  command
      .parsed("--budget", gate.budget, parse_time_limit, "TIME",
              "The time limit of --against: 10min")
      ->needs(against);
  for (CLI::Option* option : add_comparison_options(command, gate.rules)) option->needs(against);
}

}  // namespace assay::host
