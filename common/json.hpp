// Values as JSON.
#pragma once

#include <string>

#include <assay/value.hpp>

namespace assay {

/// On one line, unless it is `indented`. Bytes that are not UTF-8 become U+FFFD, and NaN null.
/// It is safe to print to a terminal.
std::string json_text(const Value& value, bool indented = false);

}  // namespace assay
