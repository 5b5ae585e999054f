#include "host/tune/tune_run.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "host/analysis/analysis.hpp"
#include "host/report/destination.hpp"
#include "host/report/stream.hpp"
#include "host/run/code_hash.hpp"
#include "host/run/interrupt.hpp"
#include "host/suite/node_reader.hpp"
#include "host/suite/suite_reader.hpp"
#include "host/system/files.hpp"
#include "host/system/record.hpp"
#include "host/system/version.hpp"
#include "host/tune/device_evaluator.hpp"
#include "host/tune/replay_evaluator.hpp"
#include "host/tune/tuner.hpp"

namespace assay::host {
namespace {

/// A problem whose device is not there needs none.
bool all_have_winners(const RunResults& results, Duration took) {
  if (!results.run.complete) {
    log(LogLevel::error, "assay: the search is unfinished, with " +
                             counted(results.run.tuning.value().problems.size(), "problem") +
                             " done; with --out, --resume continues it");
    return false;
  }
  uint64_t winners = 0;
  uint64_t ties = 0;
  uint64_t candidates = 0;
  bool all = true;
  for (const Contest& contest : results.contests) {
    const Result& first = contest.front();
    candidates += static_cast<uint64_t>(std::ranges::count_if(
        contest, [](const Result& each) { return each.about.stage != Stage::none; }));
    winners += first.time ? 1 : 0;
    ties += first.standing == Standing::tied ? 1 : 0;
    if (first.time || (!first.about.device && !is_fault(first.found.status))) continue;
    all = false;
    log(LogLevel::error, first.about.contest() + " has no winner: " + first.about.solution + ": " +
                             name_of(first.found.status) + ": " + first.found.message);
  }
  for (const CommonSetting& common : results.run.tuning.value().common) {
    if (common.solution) continue;
    all = false;
    log(LogLevel::error, "assay: no one setting was found that serves every problem of " +
                             common.workload + " on " + common.device);
  }
  if (winners == 0 && all) log(LogLevel::error, "assay: nothing was measured");
  log(LogLevel::terse, counted(winners, "winner") + " among " + counted(candidates, "candidate") +
                           " in " + time_text(to_ns(took)) +
                           (ties > 0 ? "; " + std::to_string(ties) + " tied with others" : ""));
  return all && winners > 0;
}

Tuning describe_tuning(const TuneOptions& options, uint64_t seed) {
  Tuning tuning{to_value(options.budget.written), name_of(options.order), seed, options.objective};
  if (options.across) tuning.across = name_of(*options.across);
  return tuning;
}

std::vector<TuningRecord> read_seeds(const TuneOptions& options) {
  std::vector<TuningRecord> records;
  for (const std::string& path : options.tuned) {
    for (TuningRecord& each : read_tunings(path).records()) records.push_back(std::move(each));
  }
  if (!options.tuned.empty() && options.order != SearchOrder::guided)
    log(LogLevel::terse, "warning: --tuned seeds only a guided search; give a --budget");
  return records;
}

uint64_t replay_seed(const SuiteFlags& flags, Diagnostics& diagnostics) {
  uint64_t seed = Settings().seed;
  const NodePtr keys = overrides_from(flags, diagnostics);
  for (const Node::Member& member : keys->members) {
    diagnostics.attempt(member.key.at, [&] {
      if (member.key.text != "seed")
        throw Invalid("a replay measures nothing, so only seed can be set");
      seed = CountParser{}(member.value->text);
    });
  }
  return seed;
}

void select_solutions(RecordedSpace& space, const Selection& selection) {
  std::erase_if(space.solutions, [&](const RecordedSolution& each) {
    const auto matches = [&](const std::string& glob) { return matches_glob(glob, each.about.id); };
    return (!selection.solutions.empty() && !contains(selection.solutions, each.about.solution)) ||
           (!selection.filters.empty() && std::ranges::none_of(selection.filters, matches));
  });
  if (space.solutions.empty())
    throw InputError({}, "--solution and --filter leave nothing to replay");
}

Journal replay_journal(const std::optional<RunFolder>& folder,
                       const std::vector<ReportRequest>& reports) {
  return as_input_error([&] {
    if (!folder) {
      require_writable(reports, {});
      return Journal();
    }
    folder->claim();
    if (exists(folder->tunings()))
      throw Failed(folder->tunings() + " is there already; name another folder");
    require_writable(reports, {folder->journal(), folder->tunings()}, folder->journal());
    return Journal(folder->journal());
  });
}

}  // namespace

int tune_suites(Context& context, RunArguments arguments, const TuneOptions& options) {
  arguments.planning.selection.most_settings = 0;
  const std::vector<TuningRecord> seeds = read_seeds(options);
  Run run(context, arguments, join_suites(read_suites(arguments.source, context.diagnostics)));
  if (arguments.dry_run) return run.print_plan();
  run.planned().refuse_soaks("tune");

  const Plan& plan = run.planned().plan;
  const CodeHashes hashes = code_hashes_of(plan);
  const RecordedRun earlier =
      run.open_journal(describe_tuning(options, plan.front().front().settings->seed));
  run.measure([&](Supervisor& supervisor) {
    TuningSession session{options, supervisor,
                          earlier.cases.empty() ? 0 : earlier.cases.back().about.index + 1};
    tune_problems(problems_on_devices(plan, session), options, seeds, earlier, run.journal());
  });
  return run.conclude([&](const RunResults& results, Duration took) {
    if (run.folder())
      write_file_atomically(run.folder()->tunings(), Tunings(results, hashes).json());
    return all_have_winners(results, took);
  });
}

int tune_recording(Context& context, const std::string& file, const RunArguments& arguments,
                   const TuneOptions& options) {
  const auto started = Clock::now();
  const uint64_t seed = replay_seed(arguments.source.flags, context.diagnostics);
  if (options.budget.time)
    context.diagnostics.error(Position::of("--budget"),
                              "a replay takes no time, so give a count of tries");
  std::optional<RunFolder> folder;
  if (!arguments.out.empty()) folder = RunFolder{arguments.out};
  const auto reports = context.reports(
      formats_for(arguments, Suite(), context.discovery().catalogue(), folder), run_stream);
  context.end_checks();
  const std::vector<TuningRecord> seeds = read_seeds(options);
  RecordedSpace space = read_recorded_space(file);
  select_solutions(space, arguments.planning.selection);

  Journal journal = replay_journal(folder, reports);
  journal.begin({.suite = space.name,
                 .started = utc_now(),
                 .version = std::string(version),
                 .seed = seed,
                 .machine = {.name = "a recording"},
                 .devices = space.devices,
                 .roofline_version = 2,
                 .metadata = Value::Map{},
                 .command = context.command,
                 .tuning = describe_tuning(options, seed),
                 .replayed = file});
  ReplaySession session{seed, options.objective,
                        [&](const Case& about, const Round& round) { journal.add(about, round); }};
  tune_problems(problems_in_recording(space, session), options, seeds, {}, journal);
  journal.end();

  catch_interrupts();
  const RunResults results = analyse(journal.read());
  const bool all_written = write_reports(reports, results);
  if (folder) write_file_atomically(folder->tunings(), Tunings(results, {}).json());
  return exit_status(all_have_winners(results, Clock::now() - started) && all_written);
}

}  // namespace assay::host
