#include "host/fleet/run_configuration.hpp"

#include <algorithm>
#include <set>

#include "common/hash.hpp"
#include "common/utc.hpp"
#include "host/fleet/resolved_suite.hpp"
#include "host/results/serial.hpp"

namespace assay::host {
namespace {

const Words named_settings{"verify", "skip_unavailable", "threads", "warmup", "measure"};

std::string hash_of_set(const std::set<std::string>& texts) {
  return hash_text(join({texts.begin(), texts.end()}, "\n")).substr(0, 8);
}

/// Without what may differ between nodes that do the same work, and what is a property of its own.
Value without_keys(const Value& value, const Words& left_out) {
  if (value.type() == ASSAY_VALUE_LIST) {
    Value::List items;
    for (const Value& item : value.list()) items.push_back(without_keys(item, left_out));
    return items;
  }
  if (value.type() != ASSAY_VALUE_MAP) return value;
  Value::Map members;
  for (const auto& [key, member] : value.map()) {
    if (!contains(left_out, key)) members.emplace_back(key, without_keys(member, {"folder"}));
  }
  return members;
}

std::string hash_of_cases(const RunRequest& run, const ResolvedSuite& suite) {
  Words left_out = named_settings;
  left_out.insert(left_out.end(), {"seed", "check_seed", "timeout", "backends", "devices"});
  return hash_of_set(
      {to_json(Value::List{without_keys(to_value(suite.benchmarks), left_out),
                           without_keys(suite.workloads, {"folder"}), to_value(run.selection)})});
}

/// The one value that the suite's entries have, or else each one's.
Value setting_of(const Value& entries, const std::string& key) {
  Words values;
  for (const Value& entry : entries.list()) values.push_back(to_json(entry[key]));
  if (values.empty()) return {};
  const bool is_uniform = std::ranges::count(values, values.front()) == std::ssize(values);
  return is_uniform ? values.front() : join(values);
}

}  // namespace

RunConfiguration configuration_of(const RunHeader& run) {
  const auto suite = from_value<ResolvedSuite>(run.request.resolved_suite);
  // Another version has other plugins and defaults, which need no findings of their own.
  const std::string version = to_json(run.version);
  // Another kind of node may have its own build, and its own suite.
  std::set<std::string> parts{version, to_json(to_value(run.machine.architecture))};
  for (const RunDevice& device : run.devices)
    parts.insert(to_json(Value::List{device.backend, device.name()}));
  const std::string kind = hash_of_set(parts);

  std::vector<RunProperty> list{{"version of assay", run.version, ""}};
  for (const RunPlugin& plugin : run.plugins) {
    const std::string name = "the plugin " + plugin.name;
    list.push_back({"version of " + name, to_value(plugin.version), version});
    list.push_back(
        {"build of " + name, to_value(plugin.hash), kind + to_json(to_value(plugin.version))});
  }
  std::set<std::string> sources;
  for (const SourceFile& source : run.request.sources.value_or(std::vector<SourceFile>{}))
    sources.insert(source.hash);
  const std::string cases = hash_of_cases(run.request, suite);
  list.push_back({"hash of the suite's cases", cases, kind});
  list.push_back({"hash of the suite's sources", hash_of_set(sources), kind + cases});
  const Value entries = to_value(suite.benchmarks);
  for (const std::string& key : named_settings)
    list.push_back({"setting " + key, setting_of(entries, key), kind + cases});
  list.push_back({"setting sensors", to_value(suite.sensors), kind});
  list.push_back({"option --parallel", run.request.parallel, kind});
  RunConfiguration configuration{std::move(list), parse_utc(run.started)};
  for (const auto& [backend, conditions] : suite.require.map()) {
    for (const Value& glob : conditions["name"].list())
      configuration.required_models.push_back(glob.text());
  }
  return configuration;
}

}  // namespace assay::host
