#pragma once

#include <ctime>
#include <optional>
#include <string>

namespace assay {

/// The seconds since 1970 of a time as a run has it: "2026-01-31T02:00:00Z".
inline std::optional<std::time_t> parse_utc(const std::string& text) {
  std::tm parts{};
  const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%SZ", &parts);
  return rest != nullptr && *rest == '\0' ? std::optional(timegm(&parts)) : std::nullopt;
}

}  // namespace assay
