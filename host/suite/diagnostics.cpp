#include "host/suite/diagnostics.hpp"

#include <algorithm>
#include <cstdlib>

#include "common/files.hpp"

namespace assay::host {
namespace {

/// Sorted by line within each file. Files and flags keep the order of their first message.
Words in_reading_order(const Words& messages) {
  Words sources;
  std::vector<std::pair<std::pair<ptrdiff_t, long>, size_t>> places;
  for (const std::string& message : messages) {
    const std::string source = message.substr(0, message.find(':'));
    add_once(sources, source);
    const long line =
        std::strtol(message.c_str() + std::min(source.size() + 1, message.size()), nullptr, 10);
    places.push_back({{std::ranges::find(sources, source) - sources.begin(), line}, places.size()});
  }
  std::ranges::sort(places);
  Words ordered;
  for (const auto& place : places) ordered.push_back(messages[place.second]);
  return ordered;
}

}  // namespace

std::string Position::text() const {
  const std::string source = file ? *file : "assay";
  return line == 0 ? source : source + ":" + std::to_string(line) + ":" + std::to_string(column);
}

std::string Position::folder() const { return line > 0 ? folder_of(*file) : "."; }

Words texts_of(const std::vector<LocatedText>& values) {
  Words texts;
  for (const LocatedText& value : values) texts.push_back(value.text);
  return texts;
}

void Diagnostics::error(const Position& at, const std::string& fault) {
  add_error_message(at.text() + ": " + fault);
}

void Diagnostics::add_error_message(const std::string& message) {
  constexpr size_t most_errors = 50;
  if (seen_.insert(message).second) errors_.push_back(message);
  if (errors_.size() >= most_errors) {
    errors_.emplace_back("assay stopped after 50 errors; there may be more");
    require_none();
  }
}

void Diagnostics::warning(const Position& at, const std::string& fault) {
  const std::string message = at.text() + ": warning: " + fault;
  if (seen_.insert(message).second) warnings_.push_back(message);
}

void Diagnostics::require_none() const {
  if (!errors_.empty()) throw InputError(in_reading_order(errors_));
}

}  // namespace assay::host
