#include "common/json.hpp"

#include <algorithm>

#include <assay/text.hpp>

namespace assay {
namespace {

void append_json_escape(std::string& json, char32_t code) {
  constexpr std::u32string_view named = U"\"\\\b\f\n\r\t";
  constexpr std::string_view names = "\"\\bfnrt";
  constexpr std::string_view digits = "0123456789abcdef";
  if (const size_t place = named.find(code); place != std::u32string_view::npos) {
    json += {'\\', names[place]};
    return;
  }
  json += "\\u";
  for (const unsigned shift : {12U, 8U, 4U, 0U}) json += digits[code >> shift & 0xfU];
}

/// JSON would allow more to stand as it is, but it is often printed to a terminal.
void append_json_string(std::string& json, std::string_view text) {
  const auto is_plain = [](char each) {
    return each >= ' ' && each <= '~' && each != '"' && each != '\\';
  };
  json += '"';
  for (;;) {
    const std::string_view plain(text.begin(),
                                 std::find_if_not(text.begin(), text.end(), is_plain));
    json += plain;
    text.remove_prefix(plain.size());
    if (text.empty()) break;
    const auto [code, bytes] = first_character(text);
    const std::string_view character = text.substr(0, std::max<size_t>(bytes, 1));
    if (bytes == 0) {
      json += "\xef\xbf\xbd";
    } else if (bytes > 1 && printable(character) == character) {
      json += character;
    } else {
      append_json_escape(json, code);
    }
    text.remove_prefix(character.size());
  }
  json += '"';
}

/// Always with a point or an exponent, so that it reads back as a real.
void append_json_real(std::string& json, double real) {
  if (!std::isfinite(real)) {
    json += "null";
    return;
  }
  const std::string digits = number_text(real);
  json += digits;
  if (digits.find('.') == std::string::npos && digits.find('e') == std::string::npos) json += ".0";
}

/// `depth` is negative for a single line.
void append_json(std::string& json, const Value& value, int depth) {
  const int inner = depth < 0 ? depth : depth + 1;
  const auto new_line = [&](int level) {
    if (level >= 0) json.append("\n").append(2 * static_cast<size_t>(level), ' ');
  };
  const auto enclose = [&](char opening, const auto& items, char closing, const auto& append) {
    json += opening;
    for (const auto& item : items) {
      if (&item != items.data()) json += ',';
      new_line(inner);
      append(item);
    }
    if (!items.empty()) new_line(depth);
    json += closing;
  };
  switch (value.type()) {
    case ASSAY_VALUE_BOOL: json += value.flag() ? "true" : "false"; break;
    case ASSAY_VALUE_SIGNED: json += std::to_string(value.integer()); break;
    case ASSAY_VALUE_UNSIGNED: json += std::to_string(value.count()); break;
    case ASSAY_VALUE_REAL: append_json_real(json, value.real()); break;
    case ASSAY_VALUE_TEXT: append_json_string(json, value.text()); break;
    case ASSAY_VALUE_LIST:
      enclose('[', value.list(), ']', [&](const Value& item) { append_json(json, item, inner); });
      break;
    case ASSAY_VALUE_MAP:
      enclose('{', value.map(), '}', [&](const auto& member) {
        append_json_string(json, member.first);
        json += depth < 0 ? ":" : ": ";
        append_json(json, member.second, inner);
      });
      break;
    default: json += "null";
  }
}

}  // namespace

std::string json_text(const Value& value, bool indented) {
  std::string json;
  append_json(json, value, indented ? 0 : -1);
  return json;
}

}  // namespace assay
