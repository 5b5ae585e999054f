#include "wgsl_constants.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include <assay/error.hpp>

#include "common/text.hpp"
#include "defines/defines.hpp"

namespace assay::wgpu {
namespace {

std::string constant_for(const std::string& name, const Value& value) {
  std::string literal;
  if (value.is_text()) {
    literal = value.text();
    if (names_type(literal)) return fmt::format("alias {} = {};", name, literal);
  } else if (value.is_integer()) {
    literal = std::to_string(value.integer());
  } else if (value.is_number()) {
    literal = real_literal(value.real());
  } else {
    literal = value.is_null() || value.flag() ? "true" : "false";
  }
  return fmt::format("const {} = {};", name, literal);
}

/// As the pipeline takes it.
double value_for(const Declaration& declared, Value value) {
  if (value.is_text()) {  // A knob that is no integer comes as it was written.
    const std::string_view text = value.text();
    double number = 0;
    const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
    if (fault == std::errc() && end == text.end() && std::isfinite(number)) value = number;
  }
  const std::string& rest = declared.after_name;
  const bool is_whole =
      rest.starts_with(":u32") || rest.starts_with(":i32") ||
      (rest.starts_with('=') && rest.find_first_not_of("=-0123456789iu") == std::string::npos);
  if (value.is_text() || (is_whole && value.is_number() && std::fmod(value.real(), 1) != 0)) {
    throw Invalid(fmt::format("the override {} cannot be {}; give it {}", declared.name,
                              value.is_text() ? in_quotes(value.text()) : number_text(value.real()),
                              is_whole ? "a whole number" : "a number, true or false"));
  }
  if (value.is_number()) return value.real();
  return value.is_null() || value.flag() ? 1 : 0;
}

}  // namespace

std::string with_constants(const Declarations& source, const Value& defines) {
  std::string text(source.text);
  for (const auto& [name, value] : defines.map()) {
    if (source.find("override", name) == nullptr) text += "\n" + constant_for(name, value);
  }
  return text;
}

std::vector<Override> overrides_in(const Declarations& source, const Value& defines) {
  std::vector<Override> overrides;
  for (const auto& [name, value] : defines.map()) {
    const Declaration* declared = source.find("override", name);
    if (declared == nullptr) continue;
    const bool has_id = !arguments_of("@id(", declared->head).empty();
    overrides.push_back({has_id ? std::to_string(number_of("@id(", declared->head)) : name,
                         value_for(*declared, value)});
  }
  return overrides;
}

std::string as_constants(const Declarations& source, const Value& defines) {
  std::string constants;
  for (const Declaration& each : source.all) {
    if (each.keyword == "fn" || each.keyword == "var") continue;
    if (each.keyword != "override") {
      constants.append(each.tokens.front().data(), each.tokens.back().data() + 1).append("\n");
    } else if (defines.has(each.name)) {
      constants += constant_for(each.name, defines[each.name]) + "\n";
    } else if (each.after_name.find('=') != std::string::npos) {
      const auto name = std::ranges::find(each.tokens, "override") + 1;
      constants.append("const ").append(name->data(), each.tokens.back().data() + 1).append("\n");
    }
  }
  return constants;
}

}  // namespace assay::wgpu
