#include "compiler.hpp"

#include <fmt/core.h>

#include <assay/error.hpp>
#include <assay/text.hpp>
#include <assay/value.hpp>

#include "common/files.hpp"
#include "common/library_paths.hpp"

namespace assay::d3d12 {

Compiler find_compiler(const std::string& name, const std::string& remedy) {
  const std::string built = beside_plugin_folder(name);
  const std::string wanted =
      environment("ASSAY_D3D12_COMPILER").value_or(is_file(built) ? built : name);
  const std::optional<std::string> program = find_program(wanted);
  if (!program) throw Unavailable(fmt::format("{} is not installed; {}", wanted, remedy));
  const ProgramResult result = run_program({.arguments = {*program, "--version"}});
  if (!result.end.succeeded() || trim(result.out).empty()) {
    throw Unavailable(fmt::format("{} does not run ({}); {}", *program, log_of(result), remedy));
  }
  return {absolute_path(*program), split(trim(result.out), '\n').front()};
}

std::string file_of(const assay_source& source) {
  return source.file != nullptr ? source.file : "kernel.hlsl";
}

void refuse_redefined_knobs(const assay_source& source, const std::string& warnings) {
  const Value defines = copy_of(source.defines);
  for (const auto& [name, value] : defines.map()) {
    // As vkd3d-compiler says it, and as DXC does.
    if (warnings.find(fmt::format("Redefinition of {}.", name)) == std::string::npos &&
        warnings.find(fmt::format("'{}' macro redefined", name)) == std::string::npos)
      continue;
    throw Failed(fmt::format(
        "{0} defines {1} again, so the knob would have no effect; put that line in #ifndef {1}",
        printable(name_in(file_of(source))), name));
  }
}

std::string log_of(const ProgramResult& result) {
  std::string log(trim(result.err));
  if (result.end.signal == 0 && !log.empty()) return log;
  return std::string(trim(fmt::format("{}\nthe compiler {}", log, result.end.text())));
}

}  // namespace assay::d3d12
