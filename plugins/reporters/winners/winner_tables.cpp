#include "winner_tables.hpp"

#include <algorithm>

#include "common/json.hpp"

namespace assay::winners {
namespace {

using reporting::text_in;

std::string model_of(const Value& result, const Value& run) {
  for (const Value& each : run["runs"].list()) {
    if (each["label"] == result["run"]) return model_of(result, each);
  }
  std::string id = text_in(result["backend"]) + ":" + json_text(result["device"]);
  for (const Value& device : run["devices"].list()) {
    if (device["id"] == id) return text_in(result["backend"]) + ":" + text_in(device["name"]);
  }
  return id;
}

/// After `tune --across problems`, the one setting that this result's problem is to use.
const Value* common_setting_for(const Value& result, const Value& run) {
  for (const Value& common : run["tuning"]["common"].list()) {
    if (common["workload"] == result["workload"] && common["settings"] == result["settings"] &&
        common["device"] == text_in(result["backend"]) + ":" + json_text(result["device"]) &&
        common.has("solution"))
      return &common;
  }
  return nullptr;
}

}  // namespace

void TableCollector::add(const reporting::Result& result, const reporting::Run& run) {
  if (!result.has_time) return;
  const Value& fields = result.fields;
  const std::string& solution = text_in(fields["solution"]);
  const std::string& problem = text_in(fields["problem"]);
  const Value* common = common_setting_for(fields, run.fields);

  Value keys = fields["params"];
  keys.set("device", model_of(fields, run.fields));
  keys.set("settings", text_in(fields["settings"]));
  const std::string contest = result.workload + json_text(keys);
  const std::string& winner =
      winners_.try_emplace(contest, common != nullptr ? (*common)["solution"].text() : solution)
          .first->second;
  if (!taken_.insert(contest + solution).second) return;

  for (const std::string& name : keys_of(fields["params"])) {
    if (problem.find("[" + name + "=") != std::string::npos ||
        problem.find("," + name + "=") != std::string::npos)
      add_once(params_in_ids_[result.workload], name);
  }
  auto table = std::ranges::find_if(tables_, [&](const Table& each) {
    return each.workload == result.workload && each.solution == solution;
  });
  if (table == tables_.end()) table = tables_.insert(table, {result.workload, solution});
  const bool is_common = common != nullptr && solution == winner;
  table->rows.push_back({std::move(keys), (is_common ? *common : fields)["knobs"], winner});
}

std::vector<Table> TableCollector::finish() {
  if (tables_.empty()) throw Failed("no case has a time, so there are no knobs to pick from");
  for (Table& table : tables_) {
    for (const auto& [name, first] : table.rows.front().keys.map()) {
      const auto is_integer = [&key = name](const Table::Row& row) {
        return row.keys[key].is_integer();
      };
      const auto differs = [&key = name, &value = first](const Table::Row& row) {
        return row.keys[key] != value;
      };
      // Or else a solution that ran on one data type would be picked for every other.
      const auto has_other_kind = [&](const Table& each) {
        return each.workload == table.workload && std::ranges::any_of(each.rows, differs);
      };
      const bool is_in_id = contains(params_in_ids_[table.workload], name);
      if (is_in_id && std::ranges::all_of(table.rows, is_integer)) {
        table.sizes.push_back(name);
      } else if ((is_in_id && std::ranges::any_of(tables_, has_other_kind)) ||
                 ((name == "device" || name == "settings") &&
                  std::ranges::any_of(table.rows, differs))) {
        table.kinds.push_back(name);
      }
    }
  }
  return std::move(tables_);
}

}  // namespace assay::winners
