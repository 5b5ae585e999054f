// UTF-8 text: checking it, and cutting it between characters. text.hpp has its width.
#pragma once

#include <cstddef>
#include <string_view>

namespace assay {

struct Character {
  char32_t code = 0;
  size_t bytes = 0;  ///< 0 if the text does not start with valid UTF-8.
};

Character first_character(std::string_view text);

/// Editors on Windows start a file with one.
std::string_view without_byte_order_mark(std::string_view text);

/// The offset of the first byte that is not valid UTF-8, or npos.
size_t find_invalid_utf8(std::string_view text);

/// Its longest start that has at most `bytes` and splits no character.
std::string_view cut_to_bytes(std::string_view text, size_t bytes);

/// Its longest start that takes at most `columns` of a terminal.
std::string_view cut_to_width(std::string_view text, size_t columns);

}  // namespace assay
