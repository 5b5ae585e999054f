#include "host/report/stream.hpp"

#include "host/report/channel.hpp"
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
  const std::string label = start < end && end <= about.id.size() ? about.id.substr(start, end - start) : about.solution;
  return result.run.empty() ? label : label + " (" + result.run + ")";
}

void send_samples(ReportChannel& channel, const Result& result) {
  const Round& found = result.found;
  if (found.samples_ns.empty() && found.warmup_iterations == 0) return;
  Value warmup = Value::Map{{"operations", found.warmup_iterations}};
  if (found.warmup_ns) warmup.set("times_ns", to_value(found.warmup_ns));
  channel.send("warmup", warmup);
  channel.send("warmup_end");

  size_t index = 0;
  for (size_t round = 0; round < result.round_samples.size(); ++round) {
    const Value batch = result.round_batches.at(round) > 0 ? Value(result.round_batches[round]) : Value();
    for (uint64_t left = result.round_samples[round]; left > 0; --left, ++index) {
      channel.send("sync", Value::Map{{"index", index}, {"count", found.samples_ns.size()}, {"round", round}});
      channel.send("enqueues", Value::Map{{"count", batch}});
      channel.send("enqueues_end");
      channel.send("sync_end", Value::Map{{"time_ns", found.samples_ns.at(index)}});
    }
  }
}

void send_solution(ReportChannel& channel, const Result& result, size_t index, size_t count) {
  channel.send("solution", Value::Map{{"index", index}, {"count", count}, {"id", result.about.id}, {"label", label_of(result)}});
  if (channel.wants_samples()) send_samples(channel, result);
  for (const LogEntry& entry : result.found.log) {
    if (channel.wants(entry.level)) channel.send("log", to_value(entry));
  }
  for (const Value& tensor : result.found.dump.list()) {
    if (channel.wants(LogLevel::debug)) channel.send("tensor", tensor);
  }
  channel.send("result", result_document(result));
  channel.send("solution_end");
}

bool write_each(const std::vector<ReportRequest>& reports, const char* kind,
                const std::function<void(ReportChannel&)>& send_all) {
  bool all_written = true;
  for (const ReportRequest& report : reports) {
    try {
      ReportChannel channel(report, kind);
      send_all(channel);
      channel.finish();
    } catch (const Error& error) {
      log(LogLevel::error, "assay: the " + report.reporter->name + " report was not written: " + error.what());
      all_written = false;
    }
  }
  return all_written;
}

}  // namespace

bool write_reports(const std::vector<ReportRequest>& reports, const RunResults& results) {
  return write_each(reports, run_stream, [&](ReportChannel& channel) {
    channel.send("run", results.run);
    for (size_t index = 0; index < results.contests.size(); ++index) {
      const Contest& contest = results.contests[index];
      channel.send("problem", describe_problem(contest, index, results.contests.size()));
      for (size_t place = 0; place < contest.size(); ++place) send_solution(channel, contest[place], place, contest.size());
      channel.send("problem_end");
    }
    channel.send("run_end");
  });
}

bool write_reports(const std::vector<ReportRequest>& reports, const Comparison& comparison) {
  return write_each(reports, comparison_stream, [&](ReportChannel& channel) {
    channel.send("comparison", comparison_heading(comparison));
    for (const ComparedCase& each : comparison.cases) channel.send("case", case_document(each, comparison.rules));
    channel.send("comparison_end");
  });
}

}  // namespace assay::host
