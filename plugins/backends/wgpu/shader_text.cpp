#include "shader_text.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include <fmt/core.h>

#include <assay/error.hpp>
#include <assay/text.hpp>
#include <assay/words.hpp>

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

bool is_in_word(char letter) {
  return letter == '_' || (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z') || static_cast<unsigned char>(letter) >= 0x80;
}

/// Each declaration at the top level, up to a function's body: without comments, and with a space
/// only between two words.
std::vector<std::string> heads_in(std::string_view text) {
  std::vector<std::string> heads(1);
  int comments = 0;  // They nest.
  int braces = 0;
  bool parted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view pair = text.substr(at, 2);
    const char letter = text[at];
    const bool follows_gap = std::exchange(parted, true);
    if (pair == "/*" || (pair == "*/" && comments > 0)) {
      comments += pair == "/*" ? 1 : -1;
      ++at;
    } else if (comments > 0 || static_cast<unsigned char>(letter) <= ' ') {
      continue;
    } else if (pair == "//") {
      at = std::min(text.find('\n', at), text.size());
    } else if (letter == '{' || letter == '}' || letter == ';') {
      braces += static_cast<int>(letter == '{') - static_cast<int>(letter == '}');
      if (letter == '{' && heads.back().starts_with("struct ")) heads.back() += letter;
      if (braces == 0) heads.emplace_back();
    } else if (braces == 0 || heads.back().starts_with("struct ")) {
      std::string& head = heads.back();
      if (follows_gap && !head.empty() && is_in_word(head.back()) && is_in_word(letter))
        head += ' ';
      head += letter;
      parted = false;
    }
  }
  return heads;
}

/// The arguments of an attribute such as "@binding(", or none if it is absent.
std::vector<std::string> arguments_of(std::string_view attribute, std::string_view head) {
  const size_t start = head.find(attribute);
  if (start == std::string_view::npos) return {};
  std::vector<std::string> arguments(1);
  int depth = 0;
  for (const char letter : head.substr(start + attribute.size())) {
    depth += static_cast<int>(letter == '(') - static_cast<int>(letter == ')');
    if (depth < 0) break;
    if (letter == ',' && depth == 0) {
      arguments.emplace_back();
    } else {
      arguments.back() += letter;
    }
  }
  if (arguments.back().empty()) arguments.pop_back();
  return arguments;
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

std::string with_constants(std::string text, const Value& defines) {
  for (const auto& [name, value] : defines.map()) text += "\n" + declaration_of(name, value);
  return text;
}

Interface interface_of(std::string_view text, std::string_view entry) {
  Interface found;
  std::map<uint32_t, Binding> numbered;
  const std::string opening = fmt::format("fn {}(", entry);
  std::map<uint32_t, std::string> variables;
  size_t declarations = 0;  // Where entries declare one binding twice, either may be this one's.
  const Words heads = heads_in(text);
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
