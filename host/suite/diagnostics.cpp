#include "host/suite/diagnostics.hpp"

#include <algorithm>
#include <cstdlib>

namespace assay::host {
namespace {

/// Each file's by their lines; the files, and the flags, in the order in which they came.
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

void Diagnostics::error(const Position& at, const std::string& fault) {
  placed_error(at.text() + ": " + fault);
}

void Diagnostics::placed_error(const std::string& message) {
  constexpr size_t most_errors = 50;
  if (said_.insert(message).second) errors_.push_back(message);
  if (errors_.size() >= most_errors) {
    errors_.emplace_back("there may be more errors than these");
    require_none();
  }
}

void Diagnostics::warning(const Position& at, const std::string& fault) {
  const std::string message = at.text() + ": warning: " + fault;
  if (said_.insert(message).second) warnings_.push_back(message);
}

void Diagnostics::require_none() const {
  if (!errors_.empty()) throw InputError(in_reading_order(errors_));
}

}  // namespace assay::host
