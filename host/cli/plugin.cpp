#include "host/cli/commands.hpp"
#include "host/conformance/conformance.hpp"
#include "host/installation/plugin_project.hpp"

namespace assay::host {

void add_plugin(Command& program) {
  const Command group = program.group("plugin", "Start a plugin's project, or test a plugin");

  static PluginProject project;
  const Command create =
      group.add("new", "Write a small project that builds a working plugin", [](Context& context) {
        write_plugin_project(context, project);
        return exit_success;
      });
  create.text("ROLE", project.role, " ", "device, backend, workload, solution or reporter")
      ->required();
  create.text("NAME", project.folder, " ", "The plugin's name, which is also its folder's")
      ->required();
  create.text("--lang", project.language, "c|c++", "c++ by default");

  static std::string file;
  static bool is_json = false;
  const Command check =
      group.add("check", "Test a plugin against the rules of the ABI",
                [](Context& context) { return run_plugin_check(context, file, is_json); });
  check.text("FILE", file, " ", "The plugin's library")->required();
  check.add_table_format(is_json);
}

}  // namespace assay::host
