#include "host/history/history.hpp"

#include "host/cli/commands.hpp"
#include "host/suite/node_reader.hpp"
#include "host/suite/quantity.hpp"

namespace assay::host {

void add_history(Command& program) {
  static HistoryArguments arguments;
  static Words fail_on;
  const Command command = program.add(
      "history", "Find each case's steps and drift over many saved runs", [](Context& context) {
        if (!fail_on.empty()) arguments.fail_on.clear();
        for (const std::string& name : fail_on) {
          if (lower(name) == "none") continue;
          context.diagnostics.attempt(Position::of("--fail-on"), [&] {
            arguments.fail_on.push_back(parse_choice<Trend>(name));
          });
        }
        return report_history(context, arguments);
      });
  command.app()
      .add_option("RUN", arguments.paths, "Saved runs, or folders of runs or fleets, in any order")
      ->option_text("...")
      ->required();
  command.add_formats(arguments.formats);
  command.parsed("--threshold", arguments.threshold, parse_share, "SHARE",
                 "The least change that counts: 3%");
  command.list("--fail-on", fail_on, "A,B", "The verdicts that exit 1: slower,broken; or none");
  command.flag("--any-machine", arguments.any_machine,
               "Follow a model of device across machines, such as CI's runners");
}

}  // namespace assay::host
