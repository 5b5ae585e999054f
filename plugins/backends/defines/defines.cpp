#include "defines.hpp"

#include <fmt/core.h>

#include "common/text.hpp"

namespace assay {

std::string macro_text(const Value& value) {
  switch (value.type()) {
    case ASSAY_VALUE_NULL: return "";
    case ASSAY_VALUE_BOOL: return value.flag() ? "1" : "0";
    case ASSAY_VALUE_SIGNED: return std::to_string(value.integer());
    case ASSAY_VALUE_UNSIGNED: return std::to_string(value.count()) + "u";
    case ASSAY_VALUE_REAL: return real_literal(value.real());
    default: return value.text();
  }
}

std::string real_literal(double number) {
  const std::string text = number_text(number);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string define_lines(const Value& defines) {
  std::string lines;
  for (const auto& [name, value] : defines.map())
    lines += fmt::format("#define {} {}\n", name, macro_text(value));
  return lines;
}

}  // namespace assay
