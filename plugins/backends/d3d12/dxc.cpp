// HLSL to DXIL, by Microsoft's DirectX Shader Compiler.
#include <fmt/core.h>

#include <assay/error.hpp>
#include <assay/text.hpp>

#include "common/files.hpp"
#include "common/temporary_folder.hpp"
#include "compiler.hpp"
#include "declarations.hpp"
#include "defines/defines.hpp"
#include "dxc_listing.hpp"

namespace assay::d3d12 {
namespace {

/// Direct3D rejects a container whose digest is still zeros, and does not say why.
void require_signature(std::string_view code) {
  if (code.size() >= 20 && code.substr(4, 16).find_first_not_of('\0') != std::string::npos) return;
  throw Unavailable("DXC did not sign the shader; keep its libdxil.so beside libdxcompiler.so");
}

std::string line_directive(const std::string& file) {
  std::string quoted;
  for (const char letter : printable(file)) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return fmt::format("#line 1 \"{}\"\n", quoted);
}

}  // namespace

const Compiler& dxc() {
  static const Compiler found = find_compiler(
      "dxc", "put Microsoft's DXC 1.8 or later on PATH, or name it in ASSAY_D3D12_COMPILER");
  return found;
}

Shader compile_with_dxc(const assay_source& source, const std::string& profile) {
  const std::string file = file_of(source);
  const std::string text =
      define_lines(copy_of(source.defines)) + line_directive(file) + source.text;
  // HLSL 2018 is what the other compilers take. A later flag overrides it.
  Words options{"-T", profile, "-E", source.entry, "-HV", "2018", "-I", folder_of(file)};
  for (const char* flag : listed(source.flags)) options.emplace_back(flag);

  const TemporaryFolder folder;
  const std::string input = folder.write("assay-source.hlsl", text);
  const auto run = [&](const Words& outputs) {
    Words command{dxc().program};
    command.insert(command.end(), options.begin(), options.end());
    command.insert(command.end(), outputs.begin(), outputs.end());
    command.push_back(input);
    const ProgramResult result = folder.run(command, "");
    if (result.end.succeeded()) return refuse_redefined_knobs(source, result.err);
    const std::string log = log_of(result);
    const bool is_beyond_limit =
        log.find("Thread Group Shared Memory storage") != std::string::npos ||
        log.find("Declared Thread Group") != std::string::npos;
    throw_for(is_beyond_limit ? ASSAY_UNSUPPORTED : ASSAY_FAILED, log);
  };

  run({"-P", "-Fi", folder.path("expanded")});
  const Declarations declared =
      declarations_in(read_file(folder.path("expanded")), contains(options, "-enable-16bit-types"));
  run({"-Fo", folder.path("code"), "-Fc", folder.path("listing")});
  Shader shader = reflect_dxil(read_file(folder.path("code")), read_file(folder.path("listing")));
  require_signature(shader.code);
  shader.resources = in_argument_order(shader.resources, declared.resources);
  return shader;
}

}  // namespace assay::d3d12
