#pragma once

#include <array>
#include <string>
#include <vector>

#include "host/system/record.hpp"

namespace assay::host {

/// A warning may spoil a measurement. A fault is a part that is installed and does not work.
enum class Severity { ok, note, warning, fault };
constexpr std::array<std::string_view, 4> names_of(Severity /*type*/) {
  return {"ok", "note", "warning", "fault"};
}

struct Finding {
  Severity severity = Severity::ok;
  std::string subject;
  std::string message;
  std::string mend{};

  /// From a plugin's text, in which the mend follows the first semicolon.
  static Finding of(Severity severity, std::string subject, const std::string& text,
                    std::string usual_mend) {
    const size_t end = text.find("; ");
    return {severity, std::move(subject), text.substr(0, end),
            end == std::string::npos ? std::move(usual_mend) : text.substr(end + 2)};
  }

  ASSAY_FIELDS(severity, subject, message, mend)
};
using Findings = std::vector<Finding>;

}  // namespace assay::host
