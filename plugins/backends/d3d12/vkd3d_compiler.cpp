// HLSL to DXBC, by vkd3d-compiler.
#include <algorithm>

#include <fmt/core.h>

#include <assay/host.hpp>
#include <assay/text.hpp>

#include "compiler.hpp"
#include "declarations.hpp"
#include "defines/defines.hpp"
#include "dxbc.hpp"
#include "staged_source.hpp"
#include "tokens.hpp"

namespace assay::d3d12 {
namespace {

/// vkd3d-compiler has neither -D nor -I.
struct Preprocessing {
  std::string defines;
  Words include_folders{};
};

Preprocessing preprocessing_of(const assay_source& source) {
  Preprocessing wanted{define_lines(copy_of(source.defines))};
  const auto flags = listed(source.flags);
  for (auto next = flags.begin(); next != flags.end(); ++next) {
    const std::string_view flag = *next;
    if (flag == "-enable-16bit-types") throw Unsupported("vkd3d's compiler has no 16-bit types");
    if (!flag.starts_with("-D") && !flag.starts_with("-I")) {
      warn(fmt::format("vkd3d's compiler takes only -D and -I, so {} has no effect", flag));
      continue;
    }
    const bool is_apart = flag.size() == 2 && next + 1 != flags.end();
    const std::string value(is_apart ? *++next : flag.substr(2));
    if (flag[1] == 'I') {
      wanted.include_folders.push_back(value);
    } else if (const size_t sign = value.find('='); sign != std::string::npos) {
      wanted.defines +=
          fmt::format("#define {} {}\n", value.substr(0, sign), value.substr(sign + 1));
    } else {
      wanted.defines += fmt::format("#define {} 1\n", value);
    }
  }
  return wanted;
}

std::string output_of(ProgramResult result) {
  if (result.end.succeeded()) return std::move(result.out);
  const std::string log = log_of(result);
  // Its codes for what it has not implemented, and for numthreads beyond the limits.
  const Words lines = split(log, '\n');
  const bool is_valid_elsewhere = std::ranges::all_of(lines, [](const std::string& line) {
    return line.find(": E5017: ") != std::string::npos ||
           line.find(": E5023: ") != std::string::npos;
  });
  throw_for(is_valid_elsewhere ? ASSAY_UNSUPPORTED : ASSAY_FAILED,
            fmt::format("{}\n({}, for shader model 5.1)", log, vkd3d_compiler().version));
}

/// It copies a double as if it were a float.
void refuse_doubles(const Shader& shader) {
  const auto is_double = [](const auto& each) { return each.dtype == "f64"; };
  for (const Resource& resource : shader.resources) {
    if (is_double(resource) || std::ranges::any_of(resource.constants, is_double))
      throw Unsupported(
          fmt::format("{} holds doubles, which vkd3d's compiler lacks", resource.name));
  }
}

Compiler find_vkd3d_compiler() {
  const std::string remedy =
      "put vkd3d-compiler 2.1 or later on PATH; on Debian, `packaging/bootstrap build` gets it, "
      "and "
      "so does an installed assay's `share/assay/install-vkd3d-compiler FOLDER`";
  Compiler found = find_compiler("vkd3d-compiler", remedy);
  // "vkd3d shader compiler version 2.1 using vkd3d-shader 2.1": the library does the work.
  const Words words = tokens_of(found.version);
  const auto library = std::ranges::find(words, "using");
  const auto part = [&](int at) { return number_after("", library[at]).value_or(0); };
  if (words.end() - library < 7 || std::pair(part(4), part(6)) < std::pair(2U, 1U)) {
    throw Unavailable(fmt::format("{} is {}; {}", found.program, in_quotes(found.version), remedy));
  }
  found.version = fmt::format("vkd3d-compiler {}.{}", part(4), part(6));
  return found;
}

}  // namespace

const Compiler& vkd3d_compiler() {
  static const Compiler found = find_vkd3d_compiler();
  return found;
}

Shader compile_with_vkd3d(const assay_source& source) {
  const Compiler& compiler = vkd3d_compiler();
  const Preprocessing preprocessing = preprocessing_of(source);
  const StagedSource staged(compiler.program, file_of(source), source.text, preprocessing.defines,
                            preprocessing.include_folders);
  const ProgramResult preprocessed = staged.compile({"-E"});
  const std::string expanded = output_of(preprocessed);
  refuse_redefined_knobs(source, preprocessed.err);
  const std::string key =
      fmt::format("d3d12\n{}\n{}\n{}", compiler.version, source.entry, expanded);
  Shader shader = reflect_dxbc(cached(key, [&] {
    return output_of(staged.compile({"-b", "dxbc-tpf", "-p", "cs_5_1", "-e", source.entry}));
  }));

  const Declarations declared = declarations_in(expanded, false);
  if (!declared.nested_shared_arrays.empty()) {
    throw Unsupported(fmt::format(
        "{}: vkd3d's compiler reads the wrong element of a groupshared array that lies in another "
        "array or in a struct, as in {}; declare an array of one dimension, and compute the index",
        printable(file_of(source)), join(declared.nested_shared_arrays)));
  }
  refuse_doubles(shader);
  shader.resources = in_argument_order(shader.resources, declared.resources);
  return shader;
}

}  // namespace assay::d3d12
