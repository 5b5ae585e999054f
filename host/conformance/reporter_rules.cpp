#include "host/conformance/reporter_rules.hpp"

#include "host/analysis/analysis.hpp"
#include "host/analysis/comparing.hpp"
#include "host/conformance/static_rules.hpp"
#include "host/measure/method.hpp"
#include "host/report/channel.hpp"
#include "host/report/stream.hpp"
#include "host/system/record.hpp"
#include "host/system/version.hpp"

namespace assay::host {
namespace {

/// A case of each way to end; the last one had no device.
RunResults sample_run() {
  const Value facts = Value::Map{{"name", "A sample"}, {"kind", "other"}};
  RecordedRun recorded{RunHeader{.suite = "sample",
                                 .started = utc_now(),
                                 .version = version,
                                 .seed = 1,
                                 .machine = {"sample"},
                                 .devices = {{"sample:0", "sample", 0, facts}},
                                 .metadata = Value::Map{}},
                       true};
  for (const Status status : {Status::ok, Status::wrong, Status::crashed, Status::skipped}) {
    RecordedCase& each = recorded.cases.emplace_back();
    Case& about = each.about;
    about.index = recorded.cases.size();
    about.workload = "sample";
    about.problem = "sample[n=8]";
    about.params = Value::Map{{"n", 8}};
    about.backend = "sample";
    if (status != Status::skipped) about.device = 0;
    about.solution = name_of(status);
    about.id = about.id_with("");
    Round& round = each.rounds.emplace_back();
    round.started = utc_now();
    round.status = status;
    if (status != Status::ok) round.message = "a \"message\" with <markup> & a\nsecond line";
    if (status != Status::ok) continue;
    round.samples_ns = {310, 305, 320};
    round.work = Work{8, 64, 32, 96, "f32"};
    round.validation = {CheckVerdict::passed};
    round.method = {.strategy = "fixed", .timer = wall_timer, .cache = Cache::warm, .batch = 1};
    round.log = {{LogLevel::verbose, "a line of the log"}};
  }
  return analyse(std::move(recorded));
}

void send_sample(const ReporterOffer& reporter, const std::string& kind, bool with_novelties) {
  const ReportRequest request{
      &reporter,
      "/dev/null",
      bind_fields(reporter.options, stand_ins_for(reporter.options), {}).values,
      {}};
  ReportChannel channel(request, kind.c_str());
  Listener listener = channel.listener();
  if (with_novelties) {
    listener.send = [&](const char* name, const Value& data) {
      const Value novelty = Value::List{1.5, "text", Value(), Value::Map{{"id", true}}};
      Value more = data;
      more.set("novelty", novelty);
      channel.send(name, more);
      channel.send("novelty", Value::Map{{"novelty", novelty}});
    };
  }
  const RunResults run = sample_run();
  if (kind == run_stream) {
    stream(run, listener);
  } else {
    stream(compare_separate(run, run, {}), listener);
  }
  channel.finish();
  if (channel.written_bytes() == 0) throw Wrong("it wrote nothing");
}

}  // namespace

void check_reporter(const ReporterOffer& reporter, RuleResults& results) {
  for (const Rule rule : {Rule::reports, Rule::novelties}) {
    const RuleOutcome outcome = results.check(rule, "reporter " + reporter.name, [&] {
      if (!contains(reporter.kinds, run_stream) && !contains(reporter.kinds, comparison_stream))
        throw Wrong(std::string("its kinds of stream have neither ") + run_stream + " nor " +
                    comparison_stream);
      for (const std::string& kind : reporter.kinds) {
        try {
          if (kind == run_stream || kind == comparison_stream)
            send_sample(reporter, kind, rule == Rule::novelties);
        } catch (const Error& error) {
          throw Wrong("with a " + kind + ": " + error.what());
        }
      }
    });
    if (outcome == RuleOutcome::failed) return;
  }
}

}  // namespace assay::host
