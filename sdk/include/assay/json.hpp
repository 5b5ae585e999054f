// Values as JSON, written straight from the tree.
#pragma once

#include <string>

#include <assay/text.hpp>
#include <assay/value.hpp>

namespace assay {
namespace detail {

inline void append_json_escape(std::string& json, unsigned char byte) {
  constexpr std::string_view named = "\"\\\b\f\n\r\t";
  constexpr std::string_view names = "\"\\bfnrt";
  constexpr std::string_view digits = "0123456789abcdef";
  const size_t place = named.find(static_cast<char>(byte));
  if (byte >= 0x80) {
    json += "\xef\xbf\xbd";
  } else if (place != std::string_view::npos) {
    json += {'\\', names[place]};
  } else {
    json += {'\\', 'u', '0', '0', digits[byte >> 4U], digits[byte & 0xfU]};
  }
}

inline void append_json_string(std::string& json, std::string_view text) {
  json += '"';
  size_t plain = 0;  // How much of the text's start needs no escape.
  while (plain < text.size()) {
    const auto byte = static_cast<unsigned char>(text[plain]);
    if (byte >= 0x20 && byte < 0x80 && byte != '"' && byte != '\\') {
      ++plain;
    } else if (const size_t bytes = first_character(text.substr(plain)).bytes; bytes > 1) {
      plain += bytes;
    } else {
      json += text.substr(0, plain);
      append_json_escape(json, byte);
      text.remove_prefix(std::exchange(plain, 0) + 1);
    }
  }
  json += text;
  json += '"';
}

/// Always with a point or an exponent, so that it reads back as a real.
inline void append_json_real(std::string& json, double real) {
  if (!std::isfinite(real)) {
    json += "null";
    return;
  }
  const std::string digits = number_text(real);
  json += digits;
  if (digits.find('.') == std::string::npos && digits.find('e') == std::string::npos) json += ".0";
}

/// `depth` is negative for a single line.
inline void append_json(std::string& json, const Value& value, int depth) {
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

}  // namespace detail

/// On one line, unless it is `indented`. Bytes that are not UTF-8 become U+FFFD, and NaN null.
inline std::string json_text(const Value& value, bool indented = false) {
  std::string json;
  detail::append_json(json, value, indented ? 0 : -1);
  return json;
}

}  // namespace assay
