// Two runs set against each other. docs/comparing.md has the document that it becomes.
#pragma once

#include "host/measure/statistics.hpp"
#include "host/results/round.hpp"
#include "host/results/run_header.hpp"

namespace assay::host {

enum class Change { slower, faster, same, unsure, broken, missing, added };
constexpr std::array<std::string_view, 7> names_of(Change /*type*/) {
  return {"slower", "faster", "same", "unsure", "broken", "missing", "new"};
}

struct Judgement {
  Change change = Change::unsure;
  std::optional<double> ratio{};  ///< The new time over the old.
  std::optional<Interval> interval{};
  std::string message{};
};

struct ComparedSide {
  std::string id;  ///< Empty if that side lacks the case.
  std::optional<double> time_ns{};
  uint64_t rounds = 0;
  std::optional<Status> status{};
};

struct ComparedCase {
  ComparedSide before;
  ComparedSide after;
  Judgement judgement;
};

/// What a user says of a comparison.
struct ComparisonRules {
  double threshold = 0.05;
  std::vector<Change> fail_on{Change::slower, Change::broken, Change::missing};
  bool matches_problems = false;  ///< Each side's winner stands for a problem.

  bool fails(const ComparedCase& compared) const;
  /// Whether it is unsure, and its interval leaves room for a verdict that fails.
  bool may_fail(const ComparedCase& compared) const;
};

enum class Conclusion { passed, failed, inconclusive };
constexpr std::array<std::string_view, 3> names_of(Conclusion /*type*/) {
  return {"passed", "failed", "inconclusive"};
}

struct Comparison {
  RunHeader old_run;
  RunHeader new_run;
  std::string method;
  ComparisonRules rules;
  Words notes{};
  Words warnings{};
  std::vector<ComparedCase> cases{};  ///< First those that fail, and then those that may.

  uint64_t count(Change change) const;
  /// Whether any case has a time on both sides.
  bool has_ratios() const;
  /// It has failed if nothing could be compared. It is inconclusive if no case fails but one may,
  /// or if a change would fail it and every case with a ratio is unsure.
  Conclusion conclusion() const;
  /// By the name of each verdict.
  Value counts() const;

  /// The document without its cases. It is never read back.
  static void fields(const Comparison& self, auto&& field) {
    field("old", self.old_run);
    field("new", self.new_run);
    field("method", self.method);
    field("threshold", self.rules.threshold);
    field("fail_on", self.rules.fail_on);
    field("passed", self.conclusion() == Conclusion::passed);
    field("outcome", self.conclusion());
    field("counts", self.counts());
    field("notes", self.notes);
    field("warnings", self.warnings);
  }
};

/// An element of the document's `cases`.
struct CaseReport {
  const ComparedCase& compared;
  const ComparisonRules& rules;

  static constexpr bool writes_nulls = true;
  static void fields(const CaseReport& self, auto&& field) {
    const auto& [before, after, judgement] = self.compared;
    const std::string& id = after.id.empty() ? before.id : after.id;
    field("id", id);
    field("verdict", judgement.change);
    field("ratio", judgement.ratio);
    field("ratio_low", judgement.interval ? judgement.interval->low : Value());
    field("ratio_high", judgement.interval ? judgement.interval->high : Value());
    field("old_ns", before.time_ns);
    field("new_ns", after.time_ns);
    field("old_rounds", before.rounds);
    field("new_rounds", after.rounds);
    field("fails", self.rules.fails(self.compared));
    field("may_fail", self.rules.may_fail(self.compared));
    field("message", judgement.message);
    if (!before.id.empty() && before.id != id) field("old_id", before.id);
  }
};

}  // namespace assay::host
