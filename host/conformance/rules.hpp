// The rules of `plugin check`, and what it finds.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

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
  inputs,
  check,
  answers,
  honesty,
  reports,
  novelties
};
constexpr std::array<std::string_view, 15> names_of(Rule /*type*/) {
  return {"sizes",  "loads",  "exports", "schemas", "facts",   "copies",  "refusals", "sync",
          "timers", "inputs", "check",   "answers", "honesty", "reports", "novelties"};
}

enum class Outcome { passed, failed, skipped };
constexpr std::array<std::string_view, 3> names_of(Outcome /*type*/) {
  return {"passed", "failed", "skipped"};
}

struct RuleResult {
  Rule rule;
  std::string subject;  ///< Such as "backend mine".
  Outcome outcome = Outcome::passed;
  std::string message{};
  std::string mend{};  ///< Of a failure.
};

class Examination {
 public:
  /// `probe` fails the rule by throwing, but Unsupported and Unavailable only skip it.
  Outcome hold(Rule rule, const std::string& subject, const std::function<void()>& probe);

  const std::vector<RuleResult>& results() const { return results_; }

 private:
  std::vector<RuleResult> results_;
};

}  // namespace assay::host
