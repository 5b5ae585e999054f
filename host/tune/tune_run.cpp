#include "host/tune/tune_run.hpp"

#include "common/text.hpp"
#include "host/run/code_hash.hpp"
#include "host/suite/top_level.hpp"
#include "host/system/files.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

/// A problem whose device is not there needs none.
bool all_have_winners(const RunResults& results, Duration took) {
  if (!results.run.complete) {
    log(LogLevel::error, "assay: the search is unfinished, with " +
                             counted(results.run.tuning.value().problems.size(), "problem") +
                             " done; with --out, --resume goes on with it");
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
  if (winners == 0 && all) log(LogLevel::error, "assay: nothing was measured");
  log(LogLevel::terse, counted(winners, "winner") + " among " + counted(candidates, "candidate") +
                           " in " + time_text(to_ns(took)) +
                           (ties > 0 ? "; " + std::to_string(ties) + " tied with others" : ""));
  return all && winners > 0;
}

}  // namespace

int tune_suites(Context& context, RunArguments arguments, const TuneOptions& options) {
  arguments.planning.selection.most_settings = 0;
  Run run(context, arguments, join_suites(read_suites(arguments.source, context.diagnostics)));
  if (arguments.dry_run) return run.print_plan();
  run.planned().refuse_soaks("tune");

  const Plan& plan = run.planned().plan;
  const CodeHashes hashes = code_hashes_of(plan);
  const RecordedRun earlier =
      run.open_journal(Tuning{to_value(options.budget.written), name_of(options.order),
                              plan.front().front().settings->seed});
  run.measure([&](Supervisor& supervisor) {
    tune_plan(plan, options, earlier, supervisor, [&](SearchRecord search) {
      search.budget = options.budget.written;
      search.search = name_of(options.order);
      run.journal().add(search);
    });
  });
  return run.conclude([&](const RunResults& results, Duration took) {
    if (run.folder()) write_whole_file(run.folder()->tunings(), Tunings(results, hashes).json());
    return all_have_winners(results, took);
  });
}

}  // namespace assay::host
