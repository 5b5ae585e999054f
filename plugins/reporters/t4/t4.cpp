// Results in the T4 format, which Kernel Tuner, KTT and their analysis tools share.
#include <algorithm>
#include <map>
#include <set>

#include "common/json.hpp"
#include "reporting/run.hpp"

namespace assay::t4 {
namespace {

using namespace reporting;

constexpr double ns_per_ms = 1e6;

const char* invalidity_of(const Result& result) {
  if (result.has_time) return "correct";
  if (result.status == "wrong") return "correctness";
  if (result.status == "timeout") return "timeout";
  if (result.status == "skipped") return "constraints";
  return lower(result.message).find("compil") != std::string::npos ? "compile" : "runtime";
}

Value measurement(const std::string& name, const Value& value, const char* unit) {
  return Value::Map{{"name", name}, {"value", value}, {"unit", unit}};
}

Value::List measurements_of(const Result& result) {
  if (!result.has_time) return {measurement("time", result.status, "")};
  Value::List all{measurement("time", result.time_ns.median.real() / ns_per_ms, "ms")};
  const auto add = [&](const char* name, const Value& value, const char* unit) {
    if (value.is_number()) all.push_back(measurement(name, value, unit));
  };
  add("energy", result.metrics.joules_per_op, "J");
  add("GFLOP/s", result.metrics.gflops, "");
  add("GB/s", result.metrics.gbps, "");
  return all;
}

/// T4 has one list, so whatever else tells a run's cases apart joins the knobs in `configuration`.
class T4Report : public RunReport {
 public:
  using RunReport::RunReport;

 private:
  struct Entry {
    uint64_t problem;
    uint64_t turn;
    Value context;
    Value knobs;
    Value fields;
  };

  void add(const Result& result) override {
    const Value& fields = result.fields;
    const Value::List& samples = fields["samples_ns"].list();
    // T4 has no word for a candidate that was timed, found slow and never checked.
    if (result.status == "skipped" && (!samples.empty() || fields["knobs"].map().empty())) return;

    const std::string device = text_in(fields["backend"]) + ":" + json_text(fields["device"]);
    Value context = Value::Map{{"run", result.run},
                               {"workload", result.workload},
                               {"device", device},
                               {"settings", fields["settings"]},
                               {"solution", fields["solution"]}};
    for (const auto& [name, value] : fields["params"].map()) context.set(name, value);
    for (const auto& [name, value] : context.map()) values_[name].insert(json_text(value));
    const std::string problem =
        join({result.run, text_in(fields["problem"]), device, text_in(fields["settings"])}, " ");

    Value::List runtimes;
    if (result.has_time) {
      for (const Value& each : samples) runtimes.emplace_back(each.real() / ns_per_ms);
    }
    entries_.push_back(
        {problems_.try_emplace(problem, problems_.size()).first->second,
         fields["try"].otherwise(fields["solution_index"]).otherwise(0).count(), std::move(context),
         fields["knobs"],
         Value::Map{{"timestamp", text_in(fields["started"])},
                    {"problem", trim(problem)},
                    {"times", Value::Map{{"runtimes", std::move(runtimes)}}},
                    {"invalidity", invalidity_of(result)},
                    {"correctness", result.has_time ? 1 : 0},
                    {"measurements", measurements_of(result)},
                    {"objectives", Value::List{fields["objective"].otherwise("time")}}}});
  }

  void end() override {
    std::ranges::stable_sort(entries_, {},
                             [](const Entry& each) { return std::pair(each.problem, each.turn); });
    output_.write(
        R"({"schema_version": "1.0.0", "metadata": {"timeunit": "milliseconds"}, "results": [)");
    const char* separator = "\n";
    for (Entry& entry : entries_) {
      Value configuration = entry.knobs.otherwise(Value::Map{});
      for (const auto& [name, value] : entry.context.map()) {
        if (values_[name].size() > 1 && !configuration.has(name)) configuration.set(name, value);
      }
      entry.fields.set("configuration", std::move(configuration));
      output_.write(std::exchange(separator, ",\n") + json_text(entry.fields));
    }
    output_.write("\n]}\n");
  }

  std::vector<Entry> entries_;
  std::map<std::string, uint64_t> problems_;
  std::map<std::string, std::set<std::string>> values_;  ///< Of each key of a context.
};

}  // namespace
}  // namespace assay::t4

ASSAY_PLUGIN(plugin) {
  assay::add_reporter<assay::t4::T4Report>(
      plugin, {.name = "t4", .help = "The T4 results format of Kernel Tuner and KTT"});
}
