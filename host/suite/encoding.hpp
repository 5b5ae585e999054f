#pragma once

#include <string>
#include <string_view>

#include "host/suite/diagnostics.hpp"

namespace assay::host {

/// A text file as editors save it, in UTF-8 or UTF-16 and with any line ends, as plain UTF-8 with
/// "\n". Throws InputError for anything else.
std::string plain_text(std::string_view bytes, const Position& file);

/// By its byte-order mark.
bool is_utf16(std::string_view bytes);

/// Where a byte of such text stands.
Position position_in(std::string_view text, size_t offset, Position file);

}  // namespace assay::host
