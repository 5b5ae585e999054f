#include "host/explain/explain.hpp"

#include "host/cli/commands.hpp"

namespace assay::host {

void add_explain(Command& program) {
  static RunArguments run;
  static std::string target;
  const Command command =
      program.add("explain", "Show one case's bottleneck, and what its compiler made of it",
                  [](Context& context) { return explain_case(context, run, target); });
  add_suite_options(command, run.source);
  command.list("--solution", run.planning.selection.solutions, "NAME", "The case's solution");
  command.repeated("--filter", run.planning.selection.filters, "GLOB",
                   "Chooses the case by its id; * and ? are special");
  command.text("--tuned", run.planning.tuned, "FILE", "Use the knobs that `tune --out` saved");
  command.text("--target", target, "NAME", "Only compile it, for this GPU architecture");
  command.text("--out", run.out, "DIR", "Save the page, the assembly and the measurement here")
      ->required();
}

}  // namespace assay::host
