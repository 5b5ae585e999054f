#include "common/words.hpp"

#include <algorithm>
#include <numeric>

#include <fnmatch.h>

namespace assay {
namespace {

constexpr size_t longest_quote = 80;

/// The insertions, deletions, changes and swaps of neighbours that turn one into the other.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above;
  std::vector<size_t> two_above;
  for (size_t i = 1; i <= from.size(); ++i) {
    two_above = std::move(above);
    above = row;
    row[0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      const size_t change = above[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      row[j] = std::min({change, above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string lower(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lowered;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

Words split(std::string_view text, char separator) {
  Words parts;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::string join(const Words& words, std::string_view separator) {
  std::string joined;
  for (const std::string& word : words) {
    if (&word != words.data()) joined += separator;
    joined += word;
  }
  return joined;
}

bool contains(const Words& words, std::string_view word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool add_once(Words& words, std::string_view word) {
  if (contains(words, word)) return false;
  words.emplace_back(word);
  return true;
}

std::string in_quotes(std::string_view text) {
  const bool cut = text.size() > longest_quote;
  return "\"" + std::string(text.substr(0, longest_quote)) + (cut ? "...\"" : "\"");
}

std::string counted(uint64_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string unknown_name(std::string_view what, std::string_view name, const Words& known) {
  const std::string fault = "unknown " + std::string(what) + " " + in_quotes(name);
  const std::string wanted = lower(name.substr(0, longest_quote));
  const std::string* nearest = nullptr;
  size_t least = (wanted.size() + 1) / 3 + 1;
  for (const std::string& candidate : known) {
    const bool begun = wanted.size() >= 3 && candidate.starts_with(wanted);
    const size_t distance = begun ? 1 : edit_distance(wanted, lower(candidate));
    if (distance < least) {
      least = distance;
      nearest = &candidate;
    }
  }
  if (nearest != nullptr) return fault + "; did you mean " + in_quotes(*nearest) + "?";
  return fault + (known.empty() ? "; there are none" : "; use one of: " + join(known));
}

bool matches_glob(std::string_view pattern, std::string_view text) {
  std::string escaped;
  for (const char letter : pattern) {
    if (letter == '[' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return fnmatch(escaped.c_str(), std::string(text).c_str(), 0) == 0;
}

}  // namespace assay
