#include "host/cli/commands.hpp"
#include "host/suite/node_reader.hpp"
#include "host/tune/tune_run.hpp"

namespace assay::host {

void add_tune(Command& program) {
  static RunArguments run;
  static TuneOptions options;
  static std::optional<SearchOrder> order;
  static std::string recording;
  const Command command =
      program.add("tune", "Search solutions and their knobs for the fastest", [](Context& context) {
        options.order =
            order.value_or(options.budget.written ? SearchOrder::guided : SearchOrder::exhaustive);
        return recording.empty() ? tune_suites(context, run, options)
                                 : tune_recording(context, recording, run, options);
      });
  add_run_options(command, run);
  command.parsed("--budget", options.budget, parse_budget, "COUNT|TIME",
                 "For each problem; without it, every candidate is tried");
  command.parsed("--search", order, parse_choice<SearchOrder>, "ORDER",
                 "guided (with a budget), random or exhaustive");
  command.parsed("--objective", options.objective, parse_choice<Objective>, "time|energy",
                 "What to minimise");
  command.parsed("--across", options.across, parse_choice<Across>, "problems",
                 "Find the one setting that is best over all sizes");
  command.repeated("--tuned", options.tuned, "FILE",
                   "Start from the knobs that another search saved");
  command.flag("--resume", run.resume, "Resume the search in --out")->needs("--out");
  command
      .text("--replay", recording, "FILE", "Search a Kernel Tuner cache, T4 results or a saved run")
      ->excludes("SUITE", "--workload", "--resume", "--dry-run");
}

}  // namespace assay::host
