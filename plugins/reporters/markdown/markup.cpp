#include "markup.hpp"

#include <algorithm>

#include "reporting/sanitize.hpp"

namespace assay::markdown {
namespace {

size_t longest_run_of_ticks(std::string_view text) {
  size_t longest = 0;
  size_t run = 0;
  for (const char each : text) {
    run = each == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return longest;
}

/// Renderers differ over very long fences.
std::string with_short_runs(std::string text) {
  constexpr size_t longest = 8;
  if (longest_run_of_ticks(text) <= longest) return text;
  return reporting::replaced(std::move(text), "`", "\\x60");
}

/// A word of letters or a short number, with the punctuation of a sentence around it.
bool is_plain_word(std::string_view word, bool starts_line) {
  const auto is_letter = [](char each) {
    return (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z');
  };
  if (word.starts_with('(')) word.remove_prefix(1);
  if (starts_line && (word.ends_with('.') || word.ends_with(')')) && !is_letter(word.front()))
    return false;  // It would number a list.
  word = word.substr(0, word.find_last_not_of(".,;:)%") + 1);
  if (word.starts_with("\u00b5") || word.starts_with("\u00b0"))
    word.remove_prefix(2);                                  // Of a unit.
  if (word.empty() || word.ends_with("www")) return false;  // "www." alone becomes a link.
  if (is_letter(word.front())) {
    return std::all_of(word.begin(), word.end(), [&](char each) {
      return is_letter(each) || each == '-' || each == '\'' || each == '/';
    });
  }
  constexpr size_t shortest_hash = 7;  // Of a commit, which would become a link.
  return word.size() < shortest_hash && word.find_first_not_of("0123456789.") == word.npos;
}

/// Without the backticks that a message has put around it.
std::string_view unquoted(std::string_view text) {
  const bool is_quoted = text.size() > 2 && text.front() == '`' && text.back() == '`';
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

std::string code(std::string_view raw) {
  if (raw.empty()) return "";
  const std::string text = with_short_runs(reporting::sanitized_line(raw));
  const std::string fence(longest_run_of_ticks(text) + 1, '`');
  const char* pad = fence.size() > 1 ? " " : "";
  return fence + pad + text + pad + fence;
}

std::string code_block(const Words& lines) {
  std::string text;
  for (const std::string& line : lines) text += reporting::sanitized_line(line) + "\n";
  text = with_short_runs(text);
  const std::string fence(std::max<size_t>(longest_run_of_ticks(text) + 1, 3), '`');
  return lines.empty() ? "" : fence + "text\n" + text + fence + "\n\n";
}

std::string prose(std::string_view text) {
  std::string line;
  while (!(text = trim(text)).empty()) {
    const size_t quote_end = text.starts_with('`') ? text.find('`', 1) + 1 : 0;
    const std::string_view word = text.substr(0, text.find_first_of(" \n", quote_end));
    text.remove_prefix(word.size());
    const bool is_plain = is_plain_word(word, line.empty());
    if (!line.empty()) line += ' ';
    const size_t last = word.find_last_not_of(".,;:");
    const size_t stem = last == std::string_view::npos ? word.size() : last + 1;
    line.append(is_plain ? word.substr(0, stem) : code(unquoted(word.substr(0, stem))))
        .append(word.substr(stem));
  }
  return line;
}

/// A table splits its rows at bars before it looks for code. Renderers differ over a bar that
/// follows two backslashes, so that one is spelt as a byte.
std::string table_row(std::initializer_list<std::string> cells) {
  std::string row = "|";
  for (const std::string& cell : cells)
    row +=
        " " + reporting::replaced(reporting::replaced(cell, "\\|", "\\\\x7c"), "|", "\\|") + " |";
  return row + "\n";
}

}  // namespace assay::markdown
