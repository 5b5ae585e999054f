#include "host/report/stream.hpp"

#include <algorithm>

#include "host/report/write_each.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

Value describe_problem(const Contest& contest, size_t index, size_t count) {
  const Case& about = contest.front().about;
  return Value::Map{{"index", index},
                    {"count", count},
                    {"id", about.problem},
                    {"workload", about.workload},
                    {"params", about.params.otherwise(Value::Map{})},
                    {"backend", about.backend},
                    {"device", to_value(about.device)},
                    {"settings", about.settings},
                    {"results", contest.size()}};
}

/// The solution with the knobs that its id shows, and its run if there are several.
std::string label_of(const Result& result) {
  const Case& about = result.about;
  const size_t start = about.problem.size() + about.device_id().size() + 2;
  const size_t end = about.id.size() - (about.settings.empty() ? 0 : about.settings.size() + 1);
  const std::string label =
      start < end && end <= about.id.size() ? about.id.substr(start, end - start) : about.solution;
  return result.run.empty() ? label : label + " (" + result.run + ")";
}

void send_samples(const Listener& listener, const Result& result) {
  const Round& found = result.found;
  if (found.samples_ns.empty() && found.warmup_iterations == 0) return;
  Value warmup = Value::Map{{"operations", found.warmup_iterations}};
  if (found.warmup_ns) warmup.set("times_ns", to_value(found.warmup_ns));
  listener.send("warmup", warmup);
  listener.send("warmup_end", Value::Map{});

  size_t index = 0;
  for (size_t round = 0; round < result.round_samples.size(); ++round) {
    const Value batch = to_value(result.round_batches.at(round));
    for (uint64_t left = result.round_samples[round]; left > 0; --left, ++index) {
      listener.send(
          "sync",
          Value::Map{{"index", index}, {"count", found.samples_ns.size()}, {"round", round}});
      listener.send("enqueues", Value::Map{{"count", batch}});
      listener.send("enqueues_end", Value::Map{});
      listener.send("sync_end", Value::Map{{"time_ns", found.samples_ns.at(index)}});
    }
  }
}

void send_solution(const Listener& listener, const Result& result, size_t index, size_t count) {
  listener.send("solution", Value::Map{{"index", index},
                                       {"count", count},
                                       {"id", result.about.id},
                                       {"label", label_of(result)}});
  if (listener.wants_samples) send_samples(listener, result);
  for (const LogEntry& entry : result.found.log) {
    if (entry.level <= listener.log_level) listener.send("log", to_value(entry));
  }
  for (const TensorWindow& tensor : result.found.dump.value_or(Dump{})) {
    if (LogLevel::debug <= listener.log_level) listener.send("tensor", to_value(tensor));
  }
  listener.send("result", result_document(result));
  listener.send("solution_end", Value::Map{});
}

/// Runs that release 0.1.0 saved have efficiencies above 1. Only their own format repeats those.
std::optional<RunResults> without_shares_above_one(const RunResults& results) {
  const auto is_above_one = [](const Result& result) {
    const Value& share = result.found.metrics["efficiency"];
    return share.is_number() && share.real() > 1;
  };
  const auto has_one = [&](const Contest& each) { return std::ranges::any_of(each, is_above_one); };
  if (std::ranges::none_of(results.contests, has_one)) return std::nullopt;
  RunResults shown = results;
  for (Contest& contest : shown.contests) {
    for (Result& result : contest) {
      if (!is_above_one(result)) continue;
      Value::Map metrics = result.found.metrics.map();
      std::erase_if(metrics, [](const auto& metric) { return metric.first == "efficiency"; });
      result.found.metrics = std::move(metrics);
    }
  }
  return shown;
}

}  // namespace

void stream(const RunResults& results, const Listener& listener) {
  listener.send("run", to_value(results.run));
  for (size_t index = 0; index < results.contests.size(); ++index) {
    const Contest& contest = results.contests[index];
    listener.send("problem", describe_problem(contest, index, results.contests.size()));
    for (size_t place = 0; place < contest.size(); ++place)
      send_solution(listener, contest[place], place, contest.size());
    listener.send("problem_end", Value::Map{});
  }
  listener.send("run_end", Value::Map{});
}

void stream(const Comparison& comparison, const Listener& listener) {
  listener.send("comparison", to_value(comparison));
  for (const ComparedCase& each : comparison.cases)
    listener.send("case", to_value(CaseReport{each, comparison.rules}));
  listener.send("comparison_end", Value::Map{});
}

void stream(const Fleet& fleet, const Listener& listener) {
  listener.send("fleet", to_value(fleet));
  for (const FleetNode& node : fleet.nodes) listener.send("node", node_document(fleet, node));
  listener.send("fleet_end", Value::Map{});
}

bool write_reports(const std::vector<ReportRequest>& reports, const RunResults& results) {
  const auto shown = without_shares_above_one(results);
  bool all_written = true;
  for (const ReportRequest& report : reports) {
    all_written &=
        write_each({report}, run_stream, shown && !report.is_results_document ? *shown : results);
  }
  return all_written;
}

bool write_reports(const std::vector<ReportRequest>& reports, const Comparison& comparison) {
  return write_each(reports, comparison_stream, comparison);
}

bool write_reports(const std::vector<ReportRequest>& reports, const Fleet& fleet) {
  return write_each(reports, fleet_stream, fleet);
}

}  // namespace assay::host
