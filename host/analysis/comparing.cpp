#include "host/analysis/comparing.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "host/analysis/drift.hpp"
#include "host/analysis/judging.hpp"
#include "host/analysis/matching.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

struct Side {
  std::vector<const Result*> results;
  std::vector<MatchKeys> keys;

  const Result* at(std::optional<size_t> place) const { return place ? results[*place] : nullptr; }
};

Side every_case(const RunResults& run) {
  Side side;
  for (const Contest& contest : run.contests) {
    for (const Result& result : contest) {
      side.results.push_back(&result);
      side.keys.push_back(keys_of_case(result.about));
    }
  }
  return side;
}

/// The fastest on any device; or where there is none, one that went wrong.
Side winners(const RunResults& run) {
  const auto merit = [](const Result* result) {
    return std::pair(result->time ? result->time->median : INFINITY,
                     !is_fault(result->found.status));
  };
  Side side;
  std::map<std::string, size_t> places;
  for (const Contest& contest : run.contests) {
    const Result* first = &contest.front();
    for (const Result& result : contest) {
      if (!first->time && merit(&result) < merit(first)) first = &result;
    }
    const MatchKeys keys{first->about.problem + "@" + first->about.settings, first->about.problem};
    const size_t place = places.emplace(keys.exact, side.results.size()).first->second;
    if (place == side.results.size()) {
      side.results.push_back(first);
      side.keys.push_back(keys);
    }
    if (merit(first) < merit(side.results[place])) side.results[place] = first;
  }
  return side;
}

ComparedSide side_of(const Result* result) {
  if (result == nullptr) return {};
  if (!result->time) return {.id = result->about.id, .status = result->found.status};
  return {result->about.id, result->time->median, result->round_medians_ns.size(),
          result->found.status};
}

std::string ending_of(const Result& result) {
  return name_of(result.found.status) + ": " + result.found.message;
}

/// For a case that lacks a time on some side. Nothing if neither side could have had one.
std::optional<Judgement> judge_unpaired(const Result* before, const Result* after) {
  if (after != nullptr && after->time) {
    return Judgement{.change = Change::added,
                     .message = before != nullptr ? "the old side: " + ending_of(*before) : ""};
  }
  if (after != nullptr && is_fault(after->found.status)) {
    return Judgement{.change = Change::broken, .message = ending_of(*after)};
  }
  if (before == nullptr || before->found.status == Status::skipped) return std::nullopt;
  return Judgement{.change = Change::missing, .message = after != nullptr ? ending_of(*after) : ""};
}

/// Less is worse. A broken case is the worst, then the most slowed down, then one that is missing.
std::pair<int, double> severity_order(const Judgement& judgement) {
  if (judgement.change == Change::broken) return {0, 0};
  if (judgement.change == Change::missing) return {2, 0};
  const double ratio = judgement.ratio.value_or(1);
  return {ratio > 1 ? 1 : 3, -std::round(ratio * 1e6)};  // Rounding errors break no tie.
}

/// Each difference once, however many cases have it.
class Differences {
 public:
  template <class Field>
  void note(const std::string& what, const Field& old_field, const Field& new_field) {
    const Value before = to_value(old_field);
    const Value after = to_value(new_field);
    constexpr size_t most = 20;
    if (before == after || before.is_null() || after.is_null() || texts_.size() >= most) return;
    add_once(texts_, "the " + what + " differs: " + spell(before) + " before, and " + spell(after) +
                         " now");
  }

  void note_runs(const RunHeader& before, const RunHeader& after) {
    note("machine", before.machine.name, after.machine.name);
    note("system", before.machine.system, after.machine.system);
    note("architecture", before.machine.architecture, after.machine.architecture);
    note("count of CPUs", before.machine.cpus, after.machine.cpus);
    const auto program = [](const RunHeader& run) {
      return run.made_by.empty() ? "assay" : run.made_by;
    };
    note("program that measured", program(before), program(after));
    for (const RunDevice& one : before.devices) {
      const Facts other(after.facts_of(one.id));
      note("model of " + one.id, Facts(one.facts).name(), other.name());
      note("driver of " + one.id, Facts(one.facts).driver(), other.driver());
    }
    note_run("old", before);
    note_run("new", after);
  }

  void note_rounds(const Round& before, const Round& after) {
    note("method's strategy", before.method.strategy, after.method.strategy);
    note("method's timer", before.method.timer, after.method.timer);
    note("method's cache", before.method.cache, after.method.cache);
    note("method's sync_after_op", before.method.sync_after_op, after.method.sync_after_op);
    note("method's threads", before.method.threads, after.method.threads);
    if (before.validation.checks && after.validation.checks) {
      note("rms tolerance", before.validation.rms_tolerance.value_or(0),
           after.validation.rms_tolerance.value_or(0));
    }
    note("library", before.details["library"], after.details["library"]);
    if (before.method.strategy && after.method.strategy)  // Other programs record no check.
      note("check of the answer", before.validation.verdict, after.validation.verdict);
  }

  /// A case that fails nothing, and yet was not judged.
  void note_unjudged(const Result* before, const Result* after) {
    const bool has_failed = before != nullptr && is_fault(before->found.status) && !before->time;
    const bool is_skipped = after != nullptr && after->found.status == Status::skipped &&
                            (before == nullptr || before->found.status == Status::skipped);
    if (after != nullptr && after->time && has_failed) old_failures_.push_back(before);
    if (is_skipped) skips_.push_back(after);
  }

  Words take() {
    const auto add = [&](const std::vector<const Result*>& cases, const std::string& what) {
      if (!cases.empty())
        texts_.push_back(counted(cases.size(), "case") + what + ", such as " +
                         cases.front()->about.id + ": " + ending_of(*cases.front()));
    };
    add(old_failures_, " went wrong on the old side, and could not be judged");
    add(skips_, " ran on neither side");
    return std::move(texts_);
  }

 private:
  void note_run(const std::string& side, const RunHeader& run) {
    if (!run.complete) texts_.push_back("the " + side + " run was cut short");
    if (run.build_type == "debug") {
      texts_.push_back("the " + side + " run was made by a debug build of " + run.made_by +
                       ", which may have slowed it");
    }
  }

  Words texts_;
  std::vector<const Result*> old_failures_;
  std::vector<const Result*> skips_;
};

}  // namespace

Comparison compare(const RunResults& before, const RunResults& after, const ComparisonRules& rules,
                   const PairJudge& judge) {
  const auto side_for = rules.matches_problems ? winners : every_case;
  const Side old_side = side_for(before);
  const Side new_side = side_for(after);
  const auto matches = match(old_side.keys, new_side.keys);
  const auto is_pair = [&](const Match& each) {
    return each.before && each.after && old_side.at(each.before)->time &&
           new_side.at(each.after)->time;
  };
  const auto pairs = static_cast<size_t>(std::ranges::count_if(matches, is_pair));

  Comparison comparison{before.run, after.run, "", rules};
  Differences differences;
  differences.note_runs(before.run, after.run);
  for (const Match& each : matches) {
    const Result* one = old_side.at(each.before);
    const Result* other = new_side.at(each.after);
    if (is_pair(each)) differences.note_rounds(one->found, other->found);
    differences.note_unjudged(one, other);
    auto judgement = is_pair(each) ? judge(*one, *other, pairs) : judge_unpaired(one, other);
    if (judgement)
      comparison.cases.push_back({side_of(one), side_of(other), std::move(*judgement)});
  }
  std::ranges::stable_sort(comparison.cases, {}, [&](const ComparedCase& each) {
    const int group = rules.fails(each) ? 0 : rules.may_fail(each) ? 1 : 2;
    return std::pair(group, group < 2 ? severity_order(each.judgement) : std::pair(0, 0.0));
  });
  comparison.warnings = differences.take();
  if (pairs == 0)
    comparison.warnings.emplace_back("no case has a time on both sides, so nothing was compared");
  return comparison;
}

Comparison compare_separate(const RunResults& before, const RunResults& after,
                            const ComparisonRules& rules) {
  bool any_single = false;
  size_t without_reference = 0;
  Comparison comparison =
      compare(before, after, rules, [&](const Result& one, const Result& other, size_t count) {
        any_single =
            any_single || one.round_medians_ns.size() < 2 || other.round_medians_ns.size() < 2;
        const DriftEvidence evidence = drift_evidence({one, before.run}, {other, after.run});
        without_reference += evidence.is_known() ? 0 : 1;
        return judge_separate(one.round_medians_ns, other.round_medians_ns, rules.threshold,
                              total_risk / static_cast<double>(count), evidence);
      });
  comparison.method = "separate";
  comparison.notes.push_back(
      "The intervals hold 95% for all cases together, " +
      (without_reference == 0
           ? "and allow for the machine's drift between the two runs."
           : "but for " + counted(without_reference, "case") +
                 " they cannot see drift between the two runs: a machine that was busier or warmer "
                 "for one of them looks like a change.") +
      " `assay run --against` alternates the sides.");
  if (any_single) {
    comparison.notes.emplace_back(
        "With one round on a side, only a change by more than a factor of 2 is called: the samples "
        "of one "
        "process move together, and say nothing of the next process.");
  }
  return comparison;
}

}  // namespace assay::host
