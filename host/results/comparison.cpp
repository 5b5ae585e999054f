#include "host/results/comparison.hpp"

#include <algorithm>

#include "host/system/record.hpp"

namespace assay::host {
namespace {

bool fails_on(const ComparisonRules& rules, Change change) {
  return std::ranges::count(rules.fail_on, change) > 0;
}

}  // namespace

bool ComparisonRules::fails(const ComparedCase& compared) const {
  return fails_on(*this, compared.judgement.change);
}

bool ComparisonRules::may_fail(const ComparedCase& compared) const {
  if (compared.judgement.change != Change::unsure || fails(compared)) return false;
  const std::optional<Interval>& interval = compared.judgement.interval;
  const double limit = 1 + threshold;
  return (fails_on(*this, Change::slower) && (!interval || interval->high > limit)) ||
         (fails_on(*this, Change::faster) && (!interval || interval->low < 1 / limit));
}

uint64_t Comparison::count(Change change) const {
  const auto change_of = [](const ComparedCase& each) { return each.judgement.change; };
  return static_cast<uint64_t>(std::ranges::count(cases, change, change_of));
}

bool Comparison::has_ratios() const {
  return std::ranges::any_of(
      cases, [](const ComparedCase& each) { return each.judgement.ratio.has_value(); });
}

Conclusion Comparison::conclusion() const {
  const auto fails = [&](const ComparedCase& each) { return rules.fails(each); };
  const auto may_fail = [&](const ComparedCase& each) { return rules.may_fail(each); };
  if (!has_ratios() || std::ranges::any_of(cases, fails)) return Conclusion::failed;
  const bool any_sure = count(Change::slower) + count(Change::faster) + count(Change::same) > 0;
  const bool minds_changes = fails_on(rules, Change::slower) || fails_on(rules, Change::faster);
  return (minds_changes && !any_sure) || std::ranges::any_of(cases, may_fail)
             ? Conclusion::inconclusive
             : Conclusion::passed;
}

Value Comparison::counts() const {
  Value counts;
  for (const std::string& name : all_names<Change>())
    counts.set(name, count(enum_named<Change>(name).value()));
  return counts;
}

}  // namespace assay::host
