// Typing mistakes that leave valid YAML of another meaning, or that the parser explains badly. The
// parser's marks say where to look, and each function reads only the text at that place.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace assay::host {

struct InvisibleSpace {
  size_t offset;
  size_t bytes;
  std::string name;  ///< Such as "a no-break space (U+00A0)".
};

/// The first character that looks like a space or like nothing, and is not white space in YAML.
std::optional<InvisibleSpace> find_invisible_space(std::string_view text, size_t start = 0);

/// The first of them that is not between two letters, as it may be in a name.
std::optional<InvisibleSpace> find_misplaced_space(std::string_view text, size_t start = 0);

/// "; it holds a no-break space (U+00A0)" for the end of a message about `text`, or nothing.
std::string note_on_invisible_space(std::string_view text);

/// A tab in the indentation of the line that holds `offset`, or of a line next to it.
std::optional<size_t> find_indenting_tab(std::string_view text, size_t offset);

/// Whether the quote at `open` is never closed, or is closed only after a line that starts at
/// `key_column` or before it, as the next key would.
bool is_unclosed_quote(std::string_view text, size_t open, int key_column);

/// The number such as 65,536 that starts there. In a list it may be several, so it counts only if
/// it is a power of two, or if the commas beside it have spaces.
std::optional<std::string_view> number_with_commas(std::string_view text, size_t start,
                                                   bool is_in_list);

/// Where the unquoted `value` that starts there runs on into a line that was meant as a list item.
std::optional<size_t> find_folded_item(std::string_view text, size_t start, std::string_view value);

}  // namespace assay::host
