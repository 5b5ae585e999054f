// Other people's text as valid UTF-8 without control characters. Each format adds its own escapes.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

namespace assay::reporting {

/// Whether it is all printable ASCII, as nearly all text is, and so needs no decoding.
bool is_plain_ascii(std::string_view text);

/// As `printable`, but quick for plain text, and without the two characters that XML forbids.
std::string sanitized_line(std::string_view text);

/// The same, with its line feeds and tabs kept.
std::string sanitized_lines(std::string_view text);

/// With every `part` of it replaced.
std::string replaced(std::string text, std::string_view part, std::string_view replacement);

/// Sanitized names for formats in which a name is a key: sanitizing can make two names one.
class DistinctNames {
 public:
  /// A name that was given out before gets " #2", " #3" and so on.
  std::string add(std::string_view name);

 private:
  std::unordered_map<std::string, size_t> uses_;
};

}  // namespace assay::reporting
