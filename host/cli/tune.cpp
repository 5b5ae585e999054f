#include "common/text.hpp"
#include "host/cli/prepared_run.hpp"
#include "host/results/tunings.hpp"
#include "host/run/code_hash.hpp"
#include "host/system/files.hpp"
#include "host/tune/tuner.hpp"

namespace assay::host {
namespace {

TuneOptions read_options(const TuneArguments& arguments) {
  Diagnostics diagnostics;
  TuneOptions options;
  if (!arguments.budget.empty()) {
    diagnostics.attempt(Position::of("--budget"),
                        [&] { options.budget = parse_budget(arguments.budget); });
    options.order = SearchOrder::guided;
  }
  if (!arguments.order.empty()) {
    diagnostics.attempt(Position::of("--search"),
                        [&] { options.order = parse_choice<SearchOrder>(arguments.order); });
  }
  diagnostics.require_none();
  return options;
}

/// A problem whose device is not there needs none.
bool all_have_winners(const RunResults& results, Duration took) {
  if (results.run["complete"] != true) {
    log(LogLevel::error, "assay: the search is unfinished, with " +
                             counted(results.run["tuning"]["problems"].list().size(), "problem") +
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

int tune_command(const TuneArguments& arguments) {
  const TuneOptions options = read_options(arguments);
  Selection selection = arguments.selection;
  selection.most_settings = 0;
  PreparedRun run(arguments, selection, read_inputs(arguments));
  if (arguments.dry_run) return run.print_plan();

  refuse_soaks(run.plan(), "tune");
  const Value tuning = Value::Map{{"budget", arguments.budget.empty() ? Value() : arguments.budget},
                                  {"search", name_of(options.order)},
                                  {"seed", run.plan().front().front().settings->seed}};
  const CodeHashes hashes = code_hashes_of(run.plan());
  const RecordedRun earlier = run.open_journal(Value::Map{{"tuning", tuning}});
  run.measure([&](Supervisor& supervisor) {
    tune_plan(run.plan(), options, earlier, supervisor, [&](SearchRecord search) {
      search.budget = tuning["budget"];
      search.search = tuning["search"];
      run.journal().add(search);
    });
  });
  return run.conclude([&](const RunResults& results, Duration took) {
    if (run.folder()) write_whole_file(run.folder()->tunings(), Tunings(results, hashes).json());
    return all_have_winners(results, took);
  });
}

}  // namespace assay::host
