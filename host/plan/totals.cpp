#include "host/plan/totals.hpp"

#include <algorithm>

#include "host/plan/binding.hpp"

namespace assay::host {
namespace {

/// Null if it rests on a fact that is not known. Throws FieldErrors.
Value items_of(const WrittenTotal& total, const Value& facts, const Words& fact_names) {
  const FieldSpecs schema{{.name = "items", .minimum = 1}};
  return bind_fields(schema, {{"items", total.items.text}}, facts, fact_names).values["items"];
}

Total total_beside(const PlannedCase& planned, const WrittenTotal& written, const Suite& suite,
                   const std::vector<const PlannedCase*>& cases, const Words& fact_names) {
  Total total{written.name.text, planned.about.device_id(), planned.threads, written.unit};
  try {
    const Value items = items_of(written, *planned.facts, fact_names);
    if (items.is_integer()) total.items = items.count();
  } catch (const FieldErrors&) {
    total.items.reset();  // On this device it is no count, so the total has a time but no rate.
  }
  for (const Benchmark& benchmark : suite.benchmarks) {
    if (!benchmark.is_part_of(written)) continue;
    TotalPart part{benchmark.part_of->name, benchmark.part_of->times};
    Words contests;  // Several if it has one for each peer.
    for (const PlannedCase* each : cases) {
      if (each->settings == &benchmark.settings && each->about.device_id() == total.device &&
          each->threads == total.threads) {
        add_once(contests, each->about.contest());
      }
    }
    if (contests.empty()) total.parts.push_back(part);
    for (const std::string& contest : contests) total.parts.emplace_back(part).id = contest;
  }
  return total;
}

}  // namespace

void check_totals(const Suite& suite, const Words& fact_names, Diagnostics& diagnostics) {
  for (const WrittenTotal& total : suite.totals)
    diagnostics.attempt(total.items.at, [&] { items_of(total, {}, fact_names); });
}

std::vector<Total> plan_totals(const Suite& suite, const Plan& plan, const Words& fact_names) {
  std::vector<Total> totals;
  for (const WrittenTotal& written : suite.totals) {
    std::vector<const PlannedCase*> cases = cases_in(plan);
    std::erase_if(cases, [&](const PlannedCase* each) {
      return each->facts == nullptr ||
             std::ranges::none_of(suite.benchmarks, [&](const Benchmark& benchmark) {
               return &benchmark.settings == each->settings && benchmark.is_part_of(written);
             });
    });
    for (const PlannedCase* each : cases) {
      const auto is_its_own = [&](const Total& total) {
        return total.name == written.name.text && total.device == each->about.device_id() &&
               total.threads == each->threads;
      };
      if (std::ranges::none_of(totals, is_its_own))
        totals.push_back(total_beside(*each, written, suite, cases, fact_names));
    }
  }
  return totals;
}

}  // namespace assay::host
