#include "host/suite/diagnostics.hpp"

namespace assay::host {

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
  if (!errors_.empty()) throw InputError(errors_);
}

}  // namespace assay::host
