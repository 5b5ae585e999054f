#include "host/gate/bisect.hpp"

#include <algorithm>

#include "host/pipeline/exit_status.hpp"
#include "host/system/log.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

/// A search for a change of speed takes only that for bad, or it would blame an unrelated fault.
bool shows_bad_commit(const ComparedCase& compared, const ComparisonRules& rules) {
  if (!rules.fails(compared)) return false;
  const auto is_of_speed = [](Change change) {
    return change == Change::slower || change == Change::faster;
  };
  if (std::ranges::any_of(rules.fail_on, is_of_speed))
    return is_of_speed(compared.judgement.change);
  return compared.judgement.change == Change::broken && compared.before.time_ns &&
         compared.after.status != Status::failed;
}

/// Such a case may hide what is searched for, whatever --fail-on says.
bool is_unjudged(const ComparedCase& compared) {
  return !compared.after.time_ns || (!compared.before.id.empty() && !compared.before.time_ns);
}

std::string verdict_text(const ComparedCase& compared) {
  return (compared.after.id.empty() ? compared.before.id : compared.after.id) + " is " +
         name_of(compared.judgement.change);
}

}  // namespace

int bisect_status(const Comparison& comparison) {
  for (const ComparedCase& each : comparison.cases) {
    if (!shows_bad_commit(each, comparison.rules)) continue;
    log(LogLevel::error, "assay: this commit is bad: " + verdict_text(each));
    return exit_failure;
  }
  for (const ComparedCase& each : comparison.cases) {
    if (is_unjudged(each)) return skip_commit(verdict_text(each) + ", with no time on one side");
  }
  if (comparison.conclusion() != Conclusion::passed) return skip_commit("it could not be judged");
  log(LogLevel::terse, "this commit is good");
  return exit_success;
}

int skip_commit(const std::string& reason) {
  log(LogLevel::error, "assay: this commit is skipped: " + reason);
  return exit_bisect_skip;
}

}  // namespace assay::host
