#include "host/pipeline/import.hpp"

#include "host/cli/commands.hpp"

namespace assay::host {

void add_import(Command& program) {
  static std::string file;
  static std::string out;
  const Command command =
      program.add("import", "Write a suite from a T1 file, a BLAS log or a Tensile config",
                  [](Context& context) { return import_suite(context, file, out); });
  command.app().add_option("FILE", file, "`assay list importers` names the formats")->required();
  command.text("--out", out, "FILE", "Save the suite here, and do not print it");
}

}  // namespace assay::host
