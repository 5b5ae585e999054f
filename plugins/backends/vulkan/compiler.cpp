#include "compiler.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include <fmt/core.h>

#include <assay/host.hpp>

#include "common/files.hpp"
#include "common/temporary_folder.hpp"
#include "defines/defines.hpp"
#include "shader_text.hpp"
#include "tools.hpp"

namespace assay::vulkan {
namespace {

/// Text of words in hexadecimal, as `glslc -mfmt=num` writes it, to their bytes.
std::string bytes_of_words(std::string_view text, const std::string& file) {
  std::string bytes;
  for (const std::string& part : split(trim(text), ',')) {
    const std::string_view digits = trim(part);
    const char* end = digits.data() + digits.size();
    uint32_t word = 0;
    if (!digits.starts_with("0x") || std::from_chars(digits.data() + 2, end, word, 16).ptr != end)
      throw Invalid(file + " is not a list of SPIR-V's words, as `glslc -mfmt=num` writes it");
    bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
  }
  return bytes;
}

/// A driver may crash on a module that breaks a rule, or compute anything.
Module validated(const assay_source& source, const std::string& file) {
  const std::string bytes = bytes_of_words(source.text, file);
  for (const char* flag : listed(source.flags))
    warn(fmt::format("SPIR-V takes no compiler flags, so {} has no effect; remove it", flag));
  const ProgramResult result =
      run_tool("spirv-val", {"--target-env", "vulkan1.3", "--scalar-block-layout", "-"}, bytes);
  if (!result.end.succeeded()) {
    throw Failed(
        fmt::format("{} is not valid SPIR-V for Vulkan: {}", file, trim(result.err + result.out)));
  }
  return Module(bytes);
}

struct GlslcOptions {
  explicit GlslcOptions(const assay_source& source) {
    const bool has_folder = source.file != nullptr && source.file[0] == '/';
    folder = absolute_path(has_folder ? folder_of(source.file) : ".");
    bool optimises = std::string_view(source.language) == "hlsl";
    if (optimises) {
      // Each class of registers counts from 0, and Vulkan has one range: t first, then u, then b.
      flags.insert(flags.end(), {"-x", "hlsl", fmt::format("-fentry-point={}", source.entry),
                                 "-D__spirv__=1", "-fhlsl-iomap", "-fauto-bind-uniforms",
                                 "-fuav-binding-base", "1000", "-fcbuffer-binding-base", "2000"});
    }
    const std::vector<const char*> given = listed(source.flags);
    for (size_t at = 0; at < given.size(); ++at) {
      const std::string flag = given[at];
      if (flag.starts_with("-I")) {
        const bool is_apart = flag == "-I" && at + 1 < given.size();
        search.push_back(absolute_path(is_apart ? given[++at] : flag.substr(2)));
      } else {  // The first is DXC's spelling.
        flags.push_back(flag == "-enable-16bit-types" ? "-fhlsl-16bit-types" : flag);
        optimises |= flag.starts_with("-O");
      }
    }
    if (optimises) flags.emplace_back("-fpreserve-bindings");  // An unused buffer has an argument.
  }

  std::string folder;  ///< The source's.
  Words search;        ///< The folders of -I.
  /// -g keeps the names, by which arguments are checked and knobs find their constants.
  Words flags{"-fshader-stage=compute", "--target-env=vulkan1.2", "-g"};
};

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

class Glslc {
 public:
  Glslc(const assay_source& source, std::string file)
      : file_(std::move(file)),
        entry_(source.entry),
        defines_(copy_of(source.defines)),
        options_(source),
        shader_(source.text, options_.folder, options_.search) {}

  Module compile() const {
    Words constants = shader_.constants;
    std::erase_if(constants, [&](const std::string& name) { return !defines_.has(name); });
    if (constants.empty()) return compile_without({});

    // An #if may have left out a constant's declaration, and have the name be a macro instead.
    std::optional<Module> first;
    try {
      first = compile_without(constants);
    } catch (const Failed&) {
      if (auto as_macros = try_without({})) return std::move(*as_macros);
      throw;
    }
    Words absent = constants;
    std::erase_if(constants, [&](const std::string& name) { return !first->has_constant(name); });
    std::erase_if(absent, [&](const std::string& name) { return first->has_constant(name); });
    if (absent.empty()) return std::move(*first);
    if (auto as_macros = try_without(constants)) return std::move(*as_macros);
    warn(fmt::format("{} does not use the constant {}, so that knob changes nothing in it", file_,
                     join(absent)));
    return std::move(*first);
  }

 private:
  std::optional<Module> try_without(const Words& constants) const try {
    return compile_without(constants);
  } catch (const Failed&) {
    return std::nullopt;
  }

  Module compile_without(const Words& constants) const {
    Words arguments = options_.flags;
    for (const auto& [name, value] : defines_.map()) {
      if (!contains(constants, name))
        arguments.push_back(fmt::format("-D{}={}", name, macro_text(value)));
    }
    const auto run = [&] { return run_glslc(arguments); };
    if (shader_.text.find("include") != std::string::npos && !defines_.has(ASSAY_INCLUDES_STAMP))
      return Module(run());
    const std::string program = tool_path("glslc");
    Words key{program, file_stamp(program), join(options_.search, "\n"), join(arguments, "\n"),
              shader_.text};
    for (const auto& [path, text] : shader_.headers) key.insert(key.end(), {path, text});
    return Module(cached(join(key, "\n"), run));
  }

  /// If glslc cannot read a header as it is, it gets copies of them all, under another root.
  std::string run_glslc(Words arguments) const {
    log(ASSAY_LOG_VERBOSE, "compiling " + file_);
    std::optional<TemporaryFolder> copies;
    std::string root;
    if (shader_.has_changed_header) {
      root = copies.emplace().path("root");
      make_folder(root + options_.folder);
      for (const std::string& folder : options_.search) make_folder(root + folder);
      for (const auto& [path, text] : shader_.headers) {
        make_folder(root + folder_of(path));
        write_file(root + path, text);
      }
    }
    for (const std::string& folder : options_.search)
      arguments.push_back(fmt::format("-I{}{}", root, folder));
    arguments.insert(arguments.end(), {"-", "-o", "-"});
    ProgramResult result = run_tool("glslc", arguments, shader_.text, root + options_.folder);
    if (result.err.find("Entry point not found") != std::string::npos)
      throw Failed(fmt::format("{} has no function {}; name yours in `entry`", file_, entry_));
    if (result.end.succeeded()) return std::move(result.out);

    if (!root.empty()) result.err = replace_all(result.err, root, "");
    Words lines = split(replace_all(result.err, "<stdin>", file_), '\n');
    std::erase_if(lines, [](const std::string& line) { return line.ends_with("-D__spirv__=1"); });
    if (result.end.signal != 0) lines.push_back("glslc " + result.end.text());
    throw Failed(fmt::format("{} does not compile:\n{}", file_, join(lines, "\n")));
  }

  std::string file_;
  std::string entry_;
  Value defines_;
  GlslcOptions options_;
  ShaderText shader_;
};

}  // namespace

Module compile_module(const assay_source& source, const std::string& file) {
  const std::string_view language = source.language;
  if (language == "spirv") return validated(source, file);
  if (language == "glsl" || language == "hlsl") return Glslc(source, file).compile();
  throw Unsupported(fmt::format("vulkan compiles glsl, hlsl and spirv, not {}", language));
}

}  // namespace assay::vulkan
