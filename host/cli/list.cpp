#include "host/cli/commands.hpp"
#include "host/installation/listings.hpp"

namespace assay::host {

void add_list(Command& program) {
  static std::string what;
  static Words backends;
  static bool is_json = false;
  const Command command = program.add("list", "Show what is installed", [](Context& context) {
    list_installed(context, what, backends).print(is_json);
    return exit_success;
  });
  command.text("WHAT", what, " ", join(listable()))->required();
  command.add_table_format(is_json);
  command.list("--backend", backends, "A,B", "Look at these backends only");
}

}  // namespace assay::host
