#include "host/report/stream.hpp"

#include "host/report/destination.hpp"
#include "host/run/worker.hpp"
#include "host/system/record.hpp"
#include "host/worker/protocol.hpp"

namespace assay::host {
namespace {

constexpr Duration step_limit = std::chrono::seconds(60);

class Stream {
 public:
  explicit Stream(const ReportRequest& request) : destination_(request.path) {
    worker_.ask(Value::Map{{"do", "open_report"},
                           {"table", to_value(request.reporter->table)},
                           {"kind", run_stream},
                           {"options", request.options},
                           {"flags", destination_.flags()}},
                step_limit);
  }

  void send(const char* name, Value data) {
    constexpr size_t events_in_a_message = 64;
    Value::List event{name};
    event.push_back(std::move(data));
    events_.emplace_back(std::move(event));
    if (events_.size() >= events_in_a_message) flush();
  }

  void finish() {
    flush();
    destination_.write(worker_.ask(Value::Map{{"do", "close_report"}}, step_limit).text());
    destination_.commit();
  }

 private:
  void flush() {
    Value request = Value::Map{{"do", "events"}};
    request.set("events", std::exchange(events_, {}));
    destination_.write(worker_.ask(request, step_limit).text());
  }

  Destination destination_;
  Worker worker_;
  Value::List events_;
};

Value describe_problem(const Contest& contest, size_t index, size_t count) {
  const Case& about = contest.front().about;
  return Value::Map{{"index", index},
                    {"count", count},
                    {"id", about.problem},
                    {"workload", about.workload},
                    {"params", about.params},
                    {"backend", about.backend},
                    {"device", to_value(about.device)},
                    {"settings", about.settings},
                    {"results", contest.size()}};
}

}  // namespace

void write_report(const ReportRequest& request, const RunResults& results) {
  Stream stream(request);
  stream.send("run", results.run);
  for (size_t index = 0; index < results.contests.size(); ++index) {
    const Contest& contest = results.contests[index];
    stream.send("problem", describe_problem(contest, index, results.contests.size()));
    for (const Result& result : contest) stream.send("result", result_document(result));
    stream.send("problem_end", Value::Map{});
  }
  stream.send("run_end", Value::Map{});
  stream.finish();
}

bool write_reports(const std::vector<ReportRequest>& reports, const RunResults& results) {
  bool all_written = true;
  for (const ReportRequest& report : reports) {
    try {
      write_report(report, results);
    } catch (const Error& error) {
      log(LogLevel::error,
          "assay: the " + report.reporter->name + " report was not written: " + error.what());
      all_written = false;
    }
  }
  return all_written;
}

}  // namespace assay::host
