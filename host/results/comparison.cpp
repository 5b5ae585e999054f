#include "host/results/comparison.hpp"

#include <algorithm>

#include "host/system/record.hpp"

namespace assay::host {

bool ComparisonRules::fails(const ComparedCase& compared) const {
  return std::ranges::count(fail_on, compared.judgement.change) > 0;
}

uint64_t Comparison::count(Change change) const {
  const auto change_of = [](const ComparedCase& each) { return each.judgement.change; };
  return static_cast<uint64_t>(std::ranges::count(cases, change, change_of));
}

bool Comparison::has_ratios() const {
  return std::ranges::any_of(
      cases, [](const ComparedCase& each) { return each.judgement.ratio.has_value(); });
}

bool Comparison::passed() const {
  return has_ratios() &&
         std::ranges::none_of(cases, [&](const ComparedCase& each) { return rules.fails(each); });
}

Value comparison_heading(const Comparison& comparison) {
  Value counts;
  for (size_t index = 0; index < names_of(Change{}).size(); ++index) {
    const auto change = static_cast<Change>(index);
    counts.set(name_of(change), comparison.count(change));
  }
  return Value::Map{{"old", comparison.old_run},
                    {"new", comparison.new_run},
                    {"method", comparison.method},
                    {"threshold", comparison.rules.threshold},
                    {"fail_on", to_value(comparison.rules.fail_on)},
                    {"passed", comparison.passed()},
                    {"counts", counts},
                    {"notes", to_value(comparison.notes)},
                    {"warnings", to_value(comparison.warnings)}};
}

Value case_document(const ComparedCase& compared, const ComparisonRules& rules) {
  const auto& [before, after, judgement] = compared;
  Value document =
      Value::Map{{"id", after.id.empty() ? before.id : after.id},
                 {"verdict", name_of(judgement.change)},
                 {"ratio", to_value(judgement.ratio)},
                 {"ratio_low", judgement.interval ? judgement.interval->low : Value()},
                 {"ratio_high", judgement.interval ? judgement.interval->high : Value()},
                 {"old_ns", to_value(before.time_ns)},
                 {"new_ns", to_value(after.time_ns)},
                 {"old_rounds", before.rounds},
                 {"new_rounds", after.rounds},
                 {"fails", rules.fails(compared)},
                 {"message", judgement.message}};
  if (!before.id.empty() && document["id"] != before.id) document.set("old_id", before.id);
  return document;
}

}  // namespace assay::host
