#include "host/cli/commands.hpp"
#include "host/suite/reading.hpp"
#include "host/tune/tune_run.hpp"

namespace assay::host {

void add_tune(Command& program) {
  static RunArguments run;
  static Budget budget;
  static std::optional<SearchOrder> order;
  const Command command =
      program.add("tune", "Search solutions and their knobs for the fastest", [](Context& context) {
        const auto usual = budget.written ? SearchOrder::guided : SearchOrder::exhaustive;
        return tune_suites(context, run, {budget, order.value_or(usual)});
      });
  add_run_options(command, run);
  command.parsed("--budget", budget, parse_budget, "COUNT|TIME",
                 "For each problem; without it, every candidate is tried");
  command.parsed("--search", order, parse_choice<SearchOrder>, "ORDER",
                 "guided (with a budget), random or exhaustive");
  command.flag("--resume", run.resume, "Go on with the search that --out holds")->needs("--out");
}

}  // namespace assay::host
