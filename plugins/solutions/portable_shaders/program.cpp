#include "program.hpp"

#include <string_view>
#include <utility>

#include <fmt/core.h>

#include <assay/dtype.hpp>

namespace assay::portable_shaders {
namespace {

std::string file_named(std::string_view stem, Language language) {
  static constexpr std::pair<std::string_view, std::string_view> files[] = {
#include "files.inc"
  };
  const std::string name = fmt::format("{}.{}", stem, name_of(language));
  for (const auto& [known, text] : files) {
    if (known == name) return std::string(text);
  }
  throw Failed("the portable_shaders plugin was built without " + name);
}

std::string filled(std::string text, std::string_view blank, const std::string& with) {
  for (size_t at = text.find(blank); at != std::string::npos; at = text.find(blank, at)) {
    text.replace(at, blank.size(), with);
  }
  return text;
}

std::string access_to(const Operand& operand, size_t binding, Language language) {
  if (!operand.tensor) return filled(file_named("absent", language), "$name", operand.name);
  const std::string storage = dtype_bytes(operand.tensor->dtype) == 2 ? "packed" : "wide";
  std::string text;
  if (operand.is_output) {
    text = file_named("write_" + storage + (operand.is_aligned ? "_aligned" : ""), language);
  } else {
    text = file_named("read_" + storage, language) + file_named("read_run", language);
  }
  text = filled(text, "$name", operand.name);
  text = filled(text, "$type", dtype_name(operand.tensor->dtype));
  text = filled(text, "$binding", std::to_string(binding));
  return filled(text, "$aligned", operand.is_aligned ? "1" : "0");
}

}  // namespace

const char* name_of(Language language) {
  if (language == Language::wgsl) return "wgsl";
  return language == Language::hlsl ? "hlsl" : "glsl";
}

std::string program_of(Language language, const std::vector<const char*>& files,
                       const std::vector<Operand>& operands, std::optional<assay_dtype> real) {
  const bool is_glsl = language == Language::glsl;
  const Language shared = is_glsl ? Language::hlsl : language;
  std::string text = is_glsl ? file_named("dialect", language) : "";
  if (real) {
    text += file_named("real_" + dtype_name(*real), shared) + file_named("prelude", shared);
    size_t binding = 0;
    for (const Operand& operand : operands) {
      text += access_to(operand, binding, shared);
      if (operand.tensor) ++binding;
    }
  }
  for (const char* const& file : files) {
    text += file_named(file, &file == &files.back() ? language : shared);
  }
  return text;
}

}  // namespace assay::portable_shaders
