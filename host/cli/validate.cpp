#include "host/cli/commands.hpp"

namespace assay::host {

void add_suite_options(const Command& command, SuiteArguments& to) {
  command.app()
      .add_option("SUITE", to.suites, "A file, - for standard input, or a bundled suite's name")
      ->option_text("...");
  command.text("--workload", to.workload, "NAME", "One workload, with no file");
  command.repeated("--param", to.params, "KEY=VALUE",
                   "A parameter of --workload, or of the suite's entries; KEY=[1,2] sweeps it");
  command.text("--preset", to.flags.preset, "NAME", "standard, quick, thorough or ci");
  command.list("--backend", to.flags.backends, "A,B", "These backends, or all, or gpu");
  command.list("--device", to.flags.devices, "N,M", "These devices of each backend");
  command.text("--max-workspace", to.flags.max_workspace, "BYTES",
               "The most that a solution may ask for, such as 32MiB");
  command.repeated("--set", to.flags.assignments, "KEY=VALUE",
                   "A suite key, such as measure.iterations=10");
}

void add_validate(Command& program) {
  static SuiteArguments suites;
  add_suite_options(program.add("validate", "Check suites, without devices",
                                [](Context& context) { return validate_suites(context, suites); }),
                    suites);
}

}  // namespace assay::host
