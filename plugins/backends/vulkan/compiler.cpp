#include "compiler.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include <fmt/core.h>

#include <assay/host.hpp>

#include "common/files.hpp"
#include "common/unicode.hpp"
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

class Glslc {
 public:
  Glslc(const assay_source& source, std::string file)
      : file_(std::move(file)),
        text_(without_byte_order_mark(source.text)),
        defines_(copy_of(source.defines)) {
    if (source.file != nullptr && source.file[0] == '/') folder_ = folder_of(source.file);
    // -g keeps the names, by which arguments are checked and knobs find their constants.
    flags_ = {"-fshader-stage=compute", "--target-env=vulkan1.2", "-g"};
    const bool is_hlsl = std::string_view(source.language) == "hlsl";
    if (is_hlsl) add_hlsl_flags(source.entry);
    bool optimises = is_hlsl;
    for (const char* flag : listed(source.flags)) optimises |= add_flag(flag);
    if (optimises) flags_.emplace_back("-fpreserve-bindings");
  }

  Module compile() const {
    Words constants = specialisation_names(text_, folder_, search_);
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
  void add_hlsl_flags(const std::string& entry) {
    text_ = with_push_constant_blocks(std::move(text_));
    // Each class of registers counts from 0, and Vulkan has one range: t first, then u, then b.
    flags_.insert(flags_.end(), {"-x", "hlsl", "-fentry-point=" + entry, "-D__spirv__=1",
                                 "-fhlsl-iomap", "-fauto-bind-uniforms", "-fuav-binding-base",
                                 "1000", "-fcbuffer-binding-base", "2000"});
  }

  /// Returns whether the flag has the optimiser run, which drops unused buffers.
  bool add_flag(std::string flag) {
    const bool follows_include = flags_.back() == "-I";
    if (follows_include || (flag.starts_with("-I") && flag.size() > 2)) {
      search_.push_back(absolute_path(flag.substr(follows_include ? 0 : 2)));
      flag = (follows_include ? "" : "-I") + search_.back();
    }
    if (flag == "-enable-16bit-types") flag = "-fhlsl-16bit-types";  // As DXC spells it.
    return flags_.emplace_back(std::move(flag)).starts_with("-O");
  }

  std::optional<Module> try_without(const Words& constants) const try {
    return compile_without(constants);
  } catch (const Failed&) {
    return std::nullopt;
  }

  Module compile_without(const Words& constants) const {
    Words arguments = flags_;
    for (const auto& [name, value] : defines_.map()) {
      if (!contains(constants, name))
        arguments.push_back(fmt::format("-D{}={}", name, macro_text(value)));
    }
    arguments.insert(arguments.end(), {"-", "-o", "-"});
    const auto run = [&] { return run_glslc(arguments); };
    if (text_.find("include") != std::string::npos && !defines_.has(ASSAY_INCLUDES_STAMP))
      return Module(run());
    const std::string program = tool_path("glslc");
    return Module(
        cached(join({program, file_stamp(program), join(arguments, "\n"), text_}, "\n"), run));
  }

  std::string run_glslc(const Words& arguments) const {
    log(ASSAY_LOG_VERBOSE, "compiling " + file_);
    ProgramResult result = run_tool("glslc", arguments, text_, folder_);
    if (result.end.succeeded()) return std::move(result.out);
    constexpr std::string_view nameless = "<stdin>";
    std::string said(trim(result.err));
    for (size_t at = 0; (at = said.find(nameless, at)) != std::string::npos; at += file_.size())
      said.replace(at, nameless.size(), file_);
    if (result.end.signal != 0) said += "glslc " + result.end.text();
    throw Failed(fmt::format("{} does not compile:\n{}", file_, said));
  }

  std::string file_;
  std::string text_;
  Value defines_;
  std::string folder_ = ".";
  Words search_;
  Words flags_;
};

}  // namespace

Module compile_module(const assay_source& source, const std::string& file) {
  const std::string_view language = source.language;
  if (language == "spirv") return validated(source, file);
  if (language == "glsl" || language == "hlsl") return Glslc(source, file).compile();
  throw Unsupported(fmt::format("vulkan compiles glsl, hlsl and spirv, not {}", language));
}

}  // namespace assay::vulkan
