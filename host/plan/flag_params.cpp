#include "host/plan/flag_params.hpp"

#include <algorithm>
#include <set>

#include "common/json.hpp"
#include "host/plan/name_lookup.hpp"
#include "host/plan/own_parts.hpp"
#include "host/suite/benchmark_reader.hpp"
#include "host/suite/total_reader.hpp"

namespace assay::host {
namespace {

void put_axis(Grid& grid, const Axis& axis) {
  const auto same = std::ranges::find_if(
      grid, [&](const Axis& each) { return each.name.text == axis.name.text; });
  if (same == grid.end()) return grid.push_back(axis);
  *same = axis;
}

/// Keeps the first of those for which `key_of` gives the same.
template <class Item>
void drop_repeats(std::vector<Item>& items, const auto& key_of) {
  std::set<std::string> seen;
  std::erase_if(items, [&](const Item& item) { return !seen.insert(key_of(item)).second; });
}

std::string key_of_grid(const Grid& grid) {
  Words axes;
  for (const Axis& axis : grid) axes.push_back(axis.name.text + "=" + join(texts_of(axis.values)));
  std::ranges::sort(axes);
  return join(axes, "\n");
}

}  // namespace

void apply_flag_params(Suite& suite, const Inventory& inventory, Diagnostics& diagnostics) {
  if (suite.flag_params.empty()) return;
  if (!suite.totals.empty()) {
    diagnostics.warning(suite.flag_params.front().name.at,
                        "the suite's totals hold only for its own problems, so this run has none");
    drop_totals(suite);
  }
  OwnWorkloads own;
  for (const OwnPart& part : suite.workloads)
    own.emplace(part.name.text, define_workload(part, inventory, diagnostics));
  Words known;
  for (Benchmark& benchmark : suite.benchmarks) {
    const WorkloadOffer* workload = find_workload(benchmark.workload, own, inventory, diagnostics);
    if (workload == nullptr) return;
    for (const FieldSpec& field : workload->params) add_once(known, field.name);
    for (const Axis& axis : suite.flag_params) {
      if (find_named(workload->params, axis.name.text) == nullptr) continue;
      for (Grid& grid : benchmark.params) put_axis(grid, axis);
    }
    drop_repeats(benchmark.params, key_of_grid);
  }
  drop_repeats(suite.benchmarks,
               [](const Benchmark& each) { return json_text(benchmark_to_value(each)); });
  for (const Axis& axis : suite.flag_params) {
    if (!contains(known, axis.name.text))
      diagnostics.error(axis.name.at, unknown_name("parameter", axis.name.text, known));
  }
}

}  // namespace assay::host
