// The rules of `plugin check`, and what it finds.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "common/words.hpp"
#include "host/conformance/check_progress.hpp"
#include "host/system/record.hpp"

namespace assay::host {

enum class Rule {
  sizes,
  loads,
  exports,
  schemas,
  facts,
  copies,
  refusals,
  sync,
  timers,
  readings,
  inputs,
  check,
  answers,
  honesty,
  reports,
  novelties
};
constexpr std::array<std::string_view, 16> names_of(Rule /*type*/) {
  return {"sizes",    "loads",   "exports", "schemas",  "facts",  "copies",
          "refusals", "sync",    "timers",  "readings", "inputs", "check",
          "answers",  "honesty", "reports", "novelties"};
}

enum class RuleOutcome { passed, failed, skipped };
constexpr std::array<std::string_view, 3> names_of(RuleOutcome /*type*/) {
  return {"passed", "failed", "skipped"};
}

struct RuleResult {
  Rule rule;
  std::string subject;  ///< Such as "backend mine".
  RuleOutcome outcome = RuleOutcome::passed;
  std::string message{};
  std::string mend{};  ///< Of a failure.

  ASSAY_FIELDS(rule, subject, outcome, message, mend)
};

class RuleResults {
 public:
  explicit RuleResults(CheckProgress& progress) : progress_(progress) {}

  /// `test` fails the rule by throwing, but Unsupported and Unavailable only skip it. The first
  /// means that it does not apply; the second that it cannot be tried here, which leaves the
  /// subject untested.
  RuleOutcome check(Rule rule, const std::string& subject, const std::function<void()>& test);

  /// `check` leaves `answers` to this, as a solution need run on only one of its backends.
  void note_untested(const std::string& subject) { add_once(untested_, subject); }

  const std::vector<RuleResult>& all() const { return results_; }
  const Words& untested() const { return untested_; }

 private:
  CheckProgress& progress_;
  std::vector<RuleResult> results_;
  Words untested_;
};

}  // namespace assay::host
