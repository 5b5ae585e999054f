#include "shader_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include <assay/error.hpp>
#include <assay/text.hpp>

#include "common/words.hpp"
#include "declarations.hpp"

namespace assay::wgpu {
namespace {

bool names_type(std::string_view text) {
  for (const char* scalar : {"f16", "f32", "f64", "i32", "u32", "i64", "u64"}) {
    if (text == scalar) return true;
  }
  const bool has_shape = text.size() > 4 && text[3] >= '2' && text[3] <= '4';
  return has_shape && (text.starts_with("vec") || text.starts_with("mat")) &&
         text.find('(') == std::string_view::npos;
}

std::string declaration_of(const std::string& name, const Value& value) {
  std::string literal;
  if (value.is_text()) {
    literal = value.text();
    if (names_type(literal)) return fmt::format("alias {} = {};", name, literal);
  } else if (value.is_integer()) {
    literal = std::to_string(value.integer());
  } else if (value.is_number()) {
    literal = number_text(value.real());
    if (literal.find_first_of(".e") == std::string::npos) literal += ".0";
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

uint32_t number_of(std::string_view attribute, std::string_view head) {
  const std::string argument = arguments_of(attribute, head).at(0);
  uint32_t number = 0;
  const std::string_view suffix =
      std::from_chars(argument.data(), argument.data() + argument.size(), number).ptr;
  if (suffix == argument || !(suffix.empty() || suffix == "u" || suffix == "i")) {
    throw Invalid(fmt::format("write {}{}) with a plain number", attribute, argument));
  }
  return number;
}

Binding binding_of(std::string_view head) {
  const auto has = [&](std::string_view part) { return head.find(part) != std::string_view::npos; };
  if (has("var<storage,read_write")) return Binding::read_write;
  if (has("var<storage")) return Binding::read;
  if (has("var<uniform")) return Binding::uniform;
  throw Invalid("only storage and uniform buffers can be bound, which this is not: " +
                std::string(head));
}

/// From "NAME:TYPE". It has a `dtype` if TYPE is a scalar, or for a buffer an array of them.
Value parameter_of(std::string_view declared, bool is_buffer) {
  const size_t colon = declared.find(':');
  Value parameter = Value::Map{{"name", declared.substr(0, colon)}, {"buffer", is_buffer}};
  std::string_view type = declared.substr(colon + 1);
  if (is_buffer && type.starts_with("array<")) type = type.substr(6, type.find_first_of(",>") - 6);
  if (type.size() == 3 && names_type(type)) parameter.set("dtype", type);
  return parameter;
}

/// The uniform, or its members less any padding at the end. False unless all are plain scalars.
bool add_scalars(const std::string& uniform, const Words& heads, Value::List& parameters) {
  const std::string opening = "struct " + uniform.substr(uniform.find(':') + 1) + "{";
  Words members{uniform};
  for (const std::string& head : heads) {
    if (head.starts_with(opening)) members = split(head.substr(opening.size()), ',');
  }
  while (members.size() > 1 &&
         (members.back().starts_with('_') || members.back().starts_with("pad"))) {
    members.pop_back();
  }
  for (const std::string& member : members) {
    parameters.push_back(parameter_of(member, false));
    if (member.starts_with('@') || !parameters.back().has("dtype")) return false;
  }
  return true;
}

Value parameters_of(const std::map<uint32_t, std::string>& variables, const Words& heads) {
  Value::List parameters;
  for (const auto& [number, head] : variables) {
    const std::string declared = head.substr(head.find('>', head.find("var<")) + 1);
    if (binding_of(head) != Binding::uniform) {
      parameters.push_back(parameter_of(declared, true));
    } else if (!add_scalars(declared, heads, parameters)) {
      return {};
    }
  }
  return parameters;
}

}  // namespace

void require_utf8(std::string_view text, const std::string& file) {
  size_t line = 1;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    if (bytes == 0) {
      throw Invalid(fmt::format("{}:{}: the byte {} is not UTF-8; save the file as UTF-8", file,
                                line, printable(text.substr(0, 1))));
    }
    if (code == '\n') ++line;
    text.remove_prefix(bytes);
  }
}

std::string with_constants(const std::string& text, const Value& defines) {
  std::string added;
  const std::vector<Declaration> all = declarations_in(text);
  for (const auto& [name, value] : defines.map()) {
    if (find_declaration(all, "override", name) == nullptr)
      added += "\n" + declaration_of(name, value);
  }
  return text + added;
}

std::vector<Override> overrides_in(std::string_view text, const Value& defines) {
  std::vector<Override> overrides;
  const std::vector<Declaration> all = declarations_in(text);
  for (const auto& [name, value] : defines.map()) {
    const Declaration* declared = find_declaration(all, "override", name);
    if (declared == nullptr) continue;
    const bool has_id = !arguments_of("@id(", declared->head).empty();
    overrides.push_back({has_id ? std::to_string(number_of("@id(", declared->head)) : name,
                         value_for(*declared, value)});
  }
  return overrides;
}

std::string as_constants(std::string_view text, const Value& defines) {
  std::string constants;
  for (const Declaration& each : declarations_in(text)) {
    if (each.keyword == "fn" || each.keyword == "var") continue;
    if (each.keyword != "override") {
      constants.append(each.tokens.front().data(), each.tokens.back().data() + 1).append("\n");
    } else if (defines.has(each.name)) {
      constants += declaration_of(each.name, defines[each.name]) + "\n";
    } else if (each.after_name.find('=') != std::string::npos) {
      const auto name = std::ranges::find(each.tokens, "override") + 1;
      constants.append("const ").append(name->data(), each.tokens.back().data() + 1).append("\n");
    }
  }
  return constants;
}

Interface interface_of(std::string_view text, std::string_view entry) {
  Interface found;
  std::map<uint32_t, Binding> numbered;
  const std::string opening = fmt::format("fn {}(", entry);
  std::map<uint32_t, std::string> variables;
  size_t declarations = 0;  // Where entries declare one binding twice, either may be this one's.
  Words heads;
  for (Declaration& each : declarations_in(text)) heads.push_back(std::move(each.head));
  for (const std::string& head : heads) {
    if (head.find(opening) != std::string::npos) {
      found.workgroup_size = arguments_of("@workgroup_size(", head);
    } else if (head.find("@binding(") != std::string::npos) {
      if (number_of("@group(", head) != 0) throw Invalid("put every buffer in @group(0)");
      const uint32_t number = number_of("@binding(", head);
      variables.emplace(number, head);
      ++declarations;
      if (numbered.emplace(number, binding_of(head)).first->second != binding_of(head)) {
        throw Invalid(fmt::format("@binding({}) is declared in two ways; keep one", number));
      }
    }
  }
  for (const auto& [number, binding] : numbered) {
    if (number != found.bindings.size()) {
      throw Invalid(
          fmt::format("there is no @binding({}); number the buffers from 0, in the order "
                      "of the arguments",
                      found.bindings.size()));
    }
    found.bindings.push_back(binding);
  }
  if (variables.size() == declarations) found.parameters = parameters_of(variables, heads);
  return found;
}

}  // namespace assay::wgpu
