#include "host/cli/commands.hpp"
#include "host/monitor/timed_load.hpp"
#include "host/monitor/top.hpp"

namespace assay::host {
namespace {

void add_profile_options(const Command& command, ProfileArguments& to) {
  command.text("--profile", to.name_or_file, "NAME|FILE", "Settings from `assay profile`");
  command.repeated("--set", to.assignments, "KEY=VALUE",
                   "A key of the profile, such as load_intensity=0.5");
  command.text("--backend", to.backend, "NAME", "In place of the profile's");
  command.text("--workload", to.workload, "NAME", "In place of the profile's");
  command.text("--max-temperature", to.max_temperature, "CELSIUS", "Stop the load there: 100");
}

}  // namespace

void add_top_and_load(Command& program) {
  static ProfileArguments load;
  add_profile_options(program.add("top", "Watch every device's sensors, and put them under load",
                                  [](Context& context) { return run_top(context, load); }),
                      load);

  static RunArguments run;
  const Command command =
      program.add("load", "Keep devices busy for a time, checking their answers",
                  [](Context& context) { return run_timed_load(context, run, load); });
  add_profile_options(command, load);
  command.text("--duration", load.duration, "TIME", "How long: 1min");
  command.list("--device", load.devices, "N,M", "These devices of the backend, or all");
  command.list("--solution", run.planning.selection.solutions, "A,B",
               "Choose among these solutions");
  add_output_options(command, run);
}

}  // namespace assay::host
