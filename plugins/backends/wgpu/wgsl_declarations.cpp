#include "wgsl_declarations.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include <fmt/core.h>

#include <assay/error.hpp>

namespace assay::wgpu {
namespace {

bool is_in_word(char letter) {
  return letter == '_' || (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z') || static_cast<unsigned char>(letter) >= 0x80;
}

Tokens tokens_in(std::string_view text) {
  Tokens tokens;
  int comments = 0;  // They nest.
  for (size_t at = 0; at < text.size();) {
    const std::string_view pair = text.substr(at, 2);
    size_t end = at + 1;
    if (pair == "/*" || (pair == "*/" && comments > 0)) {
      comments += pair == "/*" ? 1 : -1;
      ++end;
    } else if (comments == 0 && pair == "//") {
      end = text.find_first_of("\n\r\v\f", at);
    } else if (comments == 0 && static_cast<unsigned char>(text[at]) > ' ') {
      while (is_in_word(text[at]) && end < text.size() && is_in_word(text[end])) ++end;
      tokens.push_back(text.substr(at, end - at));
    }
    at = end;
  }
  return tokens;
}

void append(std::string& text, std::string_view token) {
  if (!text.empty() && is_in_word(text.back()) && is_in_word(token.front())) text += ' ';
  text += token;
}

Declaration declaration_of(Tokens tokens) {
  static const Words keywords{"alias", "const", "fn", "override", "struct", "var"};
  Declaration found;
  bool in_address_space = false;
  std::string_view previous;
  for (const std::string_view token : tokens) {
    if (token == ";" || token == "}" || (token == "{" && found.keyword != "struct")) break;
    append(found.head, token);
    if (!found.name.empty()) {
      append(found.after_name, token);
    } else if (found.keyword.empty()) {
      if (previous != "@" && contains(keywords, token)) found.keyword = token;
    } else if (token == "<" || token == ">") {
      in_address_space = token == "<";
    } else if (!in_address_space) {
      found.name = token;
    }
    previous = token;
  }
  found.tokens = std::move(tokens);
  return found;
}

}  // namespace

TypedName::TypedName(std::string_view text)
    : name(text.substr(0, text.find(':'))), type(text.substr(text.find(':') + 1)) {
  name.erase(0, name.find_last_of(") ") + 1);
}

Declarations::Declarations(std::string_view source) : text(source) {
  Tokens tokens;
  int braces = 0;
  for (const std::string_view token : tokens_in(text)) {
    tokens.push_back(token);
    braces += static_cast<int>(token == "{") - static_cast<int>(token == "}");
    if (braces == 0 && (token == "}" || token == ";"))
      all.push_back(declaration_of(std::exchange(tokens, {})));
  }
}

const Declaration* Declarations::find(std::string_view keyword, std::string_view name) const {
  const auto found = std::ranges::find_if(
      all, [&](const Declaration& each) { return each.keyword == keyword && each.name == name; });
  return found != all.end() ? &*found : nullptr;
}

std::string Declarations::without_aliases(std::string type) const {
  while (const Declaration* alias = find("alias", type)) type = alias->after_name.substr(1);
  return type;
}

Words Declarations::members_of(const std::string& type) const {
  const Declaration* found = find("struct", without_aliases(type));
  return found != nullptr ? items_of(found->after_name.substr(1), /*has_types=*/true) : Words{};
}

bool names_type(std::string_view text) {
  if (contains({"f16", "f32", "f64", "i32", "u32", "i64", "u64"}, text)) return true;
  const bool has_shape = text.size() > 4 && text[3] >= '2' && text[3] <= '4';
  return has_shape && (text.starts_with("vec") || text.starts_with("mat")) &&
         text.find('(') == std::string_view::npos;
}

Words items_of(std::string_view text, bool has_types) {
  Words items(1);
  int brackets = 0;
  int angles = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (text.substr(at, 2) == "<<") {
      items.back() += text.substr(at++, 2);
      continue;
    }
    brackets += static_cast<int>(letter == '(' || letter == '[') -
                static_cast<int>(letter == ')' || letter == ']');
    if (has_types && brackets == 0)
      angles += static_cast<int>(letter == '<') - static_cast<int>(letter == '>');
    if (brackets < 0 || angles < 0) break;
    if (letter == ',' && brackets == 0 && angles == 0) {
      items.emplace_back();
    } else {
      items.back() += letter;
    }
  }
  if (items.back().empty()) items.pop_back();
  return items;
}

Words arguments_of(std::string_view attribute, std::string_view head) {
  const size_t start = head.find(attribute);
  if (start == std::string_view::npos) return {};
  return items_of(head.substr(start + attribute.size()), /*has_types=*/false);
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

}  // namespace assay::wgpu
