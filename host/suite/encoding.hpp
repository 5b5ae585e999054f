// The bytes of a file that a user wrote, as text.
#pragma once

#include <string>
#include <string_view>

#include "host/suite/diagnostics.hpp"

namespace assay::host {

/// A text file as editors save it, with any line ends, as plain UTF-8 with "\n". It is UTF-8 unless
/// a byte-order mark says UTF-16. Throws InputError for anything else.
std::string plain_text(std::string_view bytes, const Position& file);

/// Whether it starts with the byte-order mark of UTF-16.
bool is_utf16(std::string_view bytes);

/// The line and column of a byte of such text.
Position position_in(std::string_view text, size_t offset, Position file);

}  // namespace assay::host
