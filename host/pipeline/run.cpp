#include "host/pipeline/run.hpp"

#include "common/text.hpp"
#include "host/analysis/analysis.hpp"
#include "host/report/destination.hpp"
#include "host/report/stream.hpp"
#include "host/run/device_locks.hpp"
#include "host/run/interrupt.hpp"
#include "host/run/resume.hpp"
#include "host/run/round_history.hpp"
#include "host/run/wrapped_launch.hpp"
#include "host/suite/suite_reader.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

std::optional<RunFolder> folder_for(const RunArguments& arguments, const Suite& suite) {
  if (!arguments.out.empty()) return RunFolder{arguments.out};
  if (suite.output.save) return RunFolder::fresh(suite.output.folder, suite.name);
  return std::nullopt;
}

}  // namespace

std::vector<LocatedText> formats_for(const RunArguments& arguments, const Suite& suite,
                                     const Catalogue& catalogue,
                                     const std::optional<RunFolder>& folder) {
  std::vector<LocatedText> formats =
      arguments.formats.empty() ? suite.output.formats : arguments.formats;
  if (formats.empty()) formats.push_back({catalogue.default_reporter, {}});
  if (arguments.only_saves) formats.clear();
  // The saved results come first: they matter most if the reports are cut short.
  if (folder)
    formats.insert(formats.begin(), {catalogue.results_reporter + ":" + folder->results(), {}});
  return formats;
}

Run::Run(Context& context, const RunArguments& arguments, Suite suite)
    : context_(context),
      arguments_(arguments),
      folder_(folder_for(arguments, suite)),
      reports_(context.reports(
          formats_for(arguments, suite, context.discovery().catalogue(), folder_), run_stream)),
      planned_(std::move(suite), arguments.planning, context.discovery(), context.diagnostics) {
  context.end_checks();
  for (const Unmet& each : planned_.unmet)
    log(LogLevel::error, "assay: a requirement is unmet: " + each.reason);
  if (planned_.plan.empty())
    throw Failed(
        "--solution and --filter leave no case; the same command with --dry-run and without them "
        "lists the ids");
}

int Run::print_plan() const {
  std::string ids;
  bool would_measure = false;
  bool would_fail = !planned_.unmet.empty();
  for (const PlannedCase* each : cases_in(planned_.plan)) {
    ids += printable(each->about.id) + "\n";
    would_measure = would_measure || !each->verdict;
    if (!each->verdict) continue;
    const Status status = each->verdict->status;
    would_fail = would_fail || is_fault(status);
    log(is_fault(status) ? LogLevel::error : LogLevel::normal,
        each->about.id + ": " + name_of(status) + ": " + each->verdict->message);
  }
  print(ids);
  log(LogLevel::terse, counted(count_cases(planned_.plan), "case") + "; nothing was run");
  if (!would_measure) log(LogLevel::error, "assay: no case could be measured here");
  return exit_status(would_measure && !would_fail);
}

RecordedRun Run::open_journal(std::optional<Tuning> tuning, std::optional<LoadSettings> load) {
  RunHeader header = planned_.header(arguments_.parallel, context_.command);
  header.tuning = std::move(tuning);
  header.load = std::move(load);
  Recorder& recorder = recorder_.emplace(planned_, folder_, std::move(header), arguments_.resume);
  require_writable(reports_, recorder.files(), folder_ ? folder_->journal() : "");
  RecordedRun earlier = recorder.begin();
  is_resumed_ = earlier.run && !earlier.complete;
  return earlier;
}

std::map<uint64_t, ResumeState> Run::recall(const RecordedRun& earlier) {
  return as_input_error([&] {
    return resume_states(planned_.plan, earlier, std::bind_front(&Run::note_ceilings, this));
  });
}

void Run::note_ceilings(const PlannedCase& planned, const Round& round) {
  if (planned_.suite.measure_ceilings) ceilings_.note(planned, round);
}

void Run::measure(const std::function<void(Supervisor&)>& body, Duration sensor_interval) {
  const auto record = [&](const PlannedCase& planned, Round round) {
    recall_other_speeds(planned.about, round);
    recorder_.value().add(planned, round);
    note_ceilings(planned, round);
  };
  try {
    const DeviceLocks locks = wait_for_devices(cases_in(planned_.plan));
    if (is_resumed_) journal().resume();
    {
      Supervisor supervisor(count_rounds(planned_.plan), planned_.sensors(), record,
                            sensor_interval);
      body(supervisor);
    }
    for (const MeasuredCeiling& ceiling : ceilings_.find(planned_.discovery.inventory(true)))
      journal().add(ceiling);
    journal().end();
  } catch (const Interrupted&) {
    log(LogLevel::error, "assay: interrupted; reporting the cases that had finished");
  } catch (const Failed& failure) {
    log(LogLevel::error, std::string("assay: the run cannot go on: ") + failure.what());
  }
  planned_.plan = {};  // The analysis needs its memory.
}

int Run::conclude(const RunJudge& judge) {
  defer_interrupts();
  const RunResults results = analyse(journal().read());
  const bool all_written = write_reports(reports_, results);
  const bool succeeded = judge(results, Clock::now() - started_);
  const size_t unmet = planned_.unmet.size();
  if (unmet > 0)
    log(LogLevel::error,
        "assay: the machine does not meet " + counted(unmet, "requirement") + " of the suite");
  if (folder_) log(LogLevel::terse, "saved in " + folder_->path);
  return exit_status(results.run.complete && succeeded && all_written && unmet == 0);
}

bool log_outcome(const RunResults& results, Duration took) {
  std::map<Status, uint64_t> counts;
  const Round* a_skip = nullptr;
  const Round* a_fault = nullptr;
  for (const Contest& contest : results.contests) {
    for (const Result& result : contest) {
      const Round& found = result.found;
      ++counts[found.status];
      if (found.status == Status::skipped && a_skip == nullptr) a_skip = &found;
      if (!is_fault(found.status)) continue;
      // Every setting of a kernel's knobs may meet the same page of a compiler's errors.
      const bool repeats = a_fault != nullptr && a_fault->message == found.message &&
                           found.message.find('\n') != std::string::npos;
      a_fault = &found;
      log(LogLevel::error, result.about.id + ": " + name_of(found.status) + ": " +
                               (repeats ? "as above" : found.message));
    }
  }

  const bool any_ok = counts.contains(Status::ok);
  if (!any_ok && a_fault == nullptr) {
    log(LogLevel::error,
        "assay: nothing was measured" + (a_skip != nullptr ? ": " + a_skip->message : ""));
  }
  Words parts;
  for (const auto& [status, count] : counts)
    parts.push_back(std::to_string(count) + " " + name_of(status));
  if (!parts.empty()) log(LogLevel::terse, join(parts) + " in " + time_text(to_ns(took)));
  return any_ok && a_fault == nullptr;
}

int run_suites(Context& context, const RunArguments& arguments) {
  Run run(context, arguments, join_suites(read_suites(arguments.source, context.diagnostics)));
  const Plan& plan = run.planned().plan;
  if (arguments.dry_run) return run.print_plan();
  if (!arguments.wrapper.empty()) return exit_status(launch_wrapped(plan, arguments.wrapper));

  const RecordedRun earlier = run.open_journal();
  const RunOptions options{arguments.parallel ? Pace::parallel : Pace::in_turn,
                           run.recall(earlier)};
  if (earlier.complete) {
    log(LogLevel::terse, "that run is complete; only its reports are written again");
    return run.conclude();
  }
  if (earlier.run) {
    log(LogLevel::terse, "resuming, with " + std::to_string(earlier.cases.size()) + " of " +
                             counted(count_cases(plan), "case") + " in the journal");
  }
  run.measure([&](Supervisor& supervisor) { supervisor.run(plan, options); });
  return run.conclude();
}

}  // namespace assay::host
