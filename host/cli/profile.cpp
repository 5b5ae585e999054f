#include "host/cli/commands.hpp"
#include "host/monitor/profile_commands.hpp"

namespace assay::host {

void add_profile(Command& program) {
  static std::string subject;
  static Words assignments;
  static bool is_json = false;
  static bool replaces = false;
  const Command group = program.group("profile", "Keep named settings for top and load");
  const auto add = [&](const char* name, const char* help, const char* operand,
                       void (*action)(Context&)) {
    const Command command = group.add(name, help, [action](Context& context) {
      action(context);
      return exit_success;
    });
    if (operand != nullptr) command.text(operand, subject, " ", "The profile's")->required();
    return command;
  };
  add("save", "Store a profile, or change keys of a stored one", "NAME",
      [](Context& context) { save_profile(context, subject, assignments); })
      .repeated("--set", assignments, "KEY=VALUE",
                "A key, such as workload=bandwidth or metadata.rack=7");
  add("show", "Print a profile's TOML", "NAME",
      [](Context& context) { show_profile(context, subject); });
  add("list", "Show the stored profiles", nullptr, [](Context& context) {
    list_profiles(context).print(is_json);
  }).add_table_format(is_json);
  add("delete", "Remove a stored profile", "NAME", [](Context&) { delete_profile(subject); });
  add("import", "Store the profile in a TOML file, under its own name", "FILE",
      [](Context& context) { import_profile(context, subject, replaces); })
      .flag("--force", replaces, "Replace one of that name");
}

}  // namespace assay::host
