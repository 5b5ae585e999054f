#include "host/cli/outcome.hpp"

#include <map>

#include "common/text.hpp"
#include "host/system/log.hpp"
#include "host/system/record.hpp"

namespace assay::host {

bool log_outcome(const RunResults& results, Duration took) {
  std::map<Status, uint64_t> counts;
  const Round* a_skip = nullptr;
  const Round* a_fault = nullptr;
  for (const Contest& contest : results.contests) {
    for (const Result& result : contest) {
      const Round& found = result.found;
      ++counts[found.status];
      if (found.status == Status::skipped && a_skip == nullptr) a_skip = &found;
      if (!is_fault(found.status)) continue;
      // Every setting of a kernel's knobs may meet the same page of a compiler's errors.
      const bool repeats = a_fault != nullptr && a_fault->message == found.message &&
                           found.message.find('\n') != std::string::npos;
      a_fault = &found;
      log(LogLevel::error, result.about.id + ": " + name_of(found.status) + ": " +
                               (repeats ? "as above" : found.message));
    }
  }

  const bool any_fault = a_fault != nullptr;
  const bool any_ok = counts.contains(Status::ok);
  if (!any_ok && !any_fault) {
    log(LogLevel::error,
        "assay: nothing was measured" + (a_skip != nullptr ? ": " + a_skip->message : ""));
  }
  Words parts;
  for (const auto& [status, count] : counts)
    parts.push_back(std::to_string(count) + " " + name_of(status));
  if (!parts.empty()) log(LogLevel::terse, join(parts) + " in " + time_text(to_ns(took)));
  return any_ok && !any_fault;
}

}  // namespace assay::host
