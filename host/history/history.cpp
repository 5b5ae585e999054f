#include "host/history/history.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "host/fleet/hostlist.hpp"
#include "host/history/case_history.hpp"
#include "host/history/loading.hpp"
#include "host/report/saved_run.hpp"
#include "host/report/write_each.hpp"
#include "host/run/interrupt.hpp"

namespace assay::host {
namespace {

constexpr const char* history_stream = "history";

struct History {
  const HistoryArguments& rules;
  const std::vector<HistoryRun>& runs;
  std::vector<CaseHistory> cases;
  bool lacks_runs = false;  ///< One could not be read, and it may be the newest.
  Words notes{};
  Words warnings{};

  size_t count(Trend verdict) const {
    return static_cast<size_t>(std::ranges::count(cases, verdict, &CaseHistory::verdict));
  }
  bool fails_on(Trend verdict) const { return std::ranges::count(rules.fail_on, verdict) > 0; }
  bool is_mostly_unjudged() const {
    return 2 * count(Trend::added) + count(Trend::missing) >= cases.size();
  }
  bool is_open() const { return lacks_runs || is_mostly_unjudged() || count(Trend::unsure) > 0; }
  int status() const {
    if (std::ranges::any_of(cases, &CaseHistory::fails)) return exit_failure;
    return is_open() && fails_on(Trend::slower) ? exit_inconclusive : exit_success;
  }
  /// Even under `--fail-on none`, what cannot be told has not passed.
  const char* outcome() const {
    if (status() == exit_failure) return "failed";
    return is_open() ? "inconclusive" : "passed";
  }
};

void put_worst_first(std::vector<CaseHistory>& cases) {
  std::vector<size_t> order(cases.size());
  std::iota(order.begin(), order.end(), 0);
  const auto rank = [](const CaseHistory& each) {
    const bool has_moved = each.verdict == Trend::slower || each.verdict == Trend::drifting;
    return std::tuple(!each.fails, each.verdict, has_moved ? -each.ratio.value_or(1) : 0.0);
  };
  std::ranges::sort(order, [&](size_t left, size_t right) {
    const CaseHistory& one = cases[left];
    const CaseHistory& other = cases[right];
    if (rank(one) != rank(other)) return rank(one) < rank(other);
    if (one.machine != other.machine) return precedes_naturally(one.machine, other.machine);
    return one.id != other.id ? precedes_naturally(one.id, other.id) : left < right;
  });
  std::vector<CaseHistory> ordered;
  ordered.reserve(cases.size());
  for (const size_t index : order) ordered.push_back(std::move(cases[index]));
  cases = std::move(ordered);
}

void add_notes(History& history, const RunSeries& all) {
  const auto note = [](Words& to, size_t count, const char* noun, const std::string& text) {
    if (count > 0) to.push_back(join({counted(count, noun), text}, " "));
  };
  std::set<std::string> machines;
  size_t cut_short = 0;
  for (const HistoryRun& run : all.runs) {
    machines.insert(run.machine);
    cut_short += run.complete ? 0 : 1;
  }
  size_t adjusted = 0;
  for (const CaseHistory& each : history.cases) adjusted += each.adjusted_ns.empty() ? 0 : 1;

  note(history.notes, history.count(Trend::added), "case",
       join({"cannot be judged yet: a case needs", counted(fewest_runs, "run"), "on one device."},
            " "));
  if (history.is_mostly_unjudged() && machines.size() > 1 && !history.rules.any_machine)
    history.notes.emplace_back("If the machines stand in for each other, give --any-machine.");
  note(history.notes, adjusted, "case",
       "had the machine's own changes of speed taken out, by the reference kernel's times.");
  note(history.notes, all.copies, "run", "repeated another, and did not count.");
  note(history.warnings, cut_short, "run", "ended early; what had finished is used.");
  if (history.cases.empty()) history.warnings.emplace_back("No case ran in any of the runs.");
}

Value head_of(const History& history) {
  Value counts;
  for (const std::string& name : all_names<Trend>())
    counts.set(name, history.count(*enum_named<Trend>(name)));
  Value::List runs;
  for (const HistoryRun& run : history.runs) {
    Value& entry = runs.emplace_back();
    entry.set("path", run.path);
    entry.set("started", run.started);
    entry.set("machine", run.machine);
    entry.set("suite", run.suite);
    entry.set("commit", run.commit.empty() ? Value() : Value(run.commit));
    entry.set("complete", run.complete);
  }
  Value head;
  head.set("format", 1);
  head.set("threshold", history.rules.threshold);
  head.set("fail_on", to_value(history.rules.fail_on));
  head.set("outcome", history.outcome());
  head.set("passed", head["outcome"] == "passed");
  head.set("counts", std::move(counts));
  head.set("notes", to_value(history.notes));
  head.set("warnings", to_value(history.warnings));
  head.set("runs", std::move(runs));
  return head;
}

void stream(const History& history, const Listener& listener) {
  listener.send("history", head_of(history));
  for (const CaseHistory& each : history.cases) listener.send("case", to_value(each));
  listener.send("history_end", Value::Map{});
}

}  // namespace

int report_history(Context& context, const HistoryArguments& arguments) {
  const auto reports = context.reports(arguments.formats, history_stream);
  context.end_checks();
  const Words paths = find_runs(arguments.paths);
  require_writable(reports, files_of_runs(paths));

  SeriesCollector collector(arguments.any_machine);
  const LoadingFaults faults = collect_runs(paths, arguments.paths, collector);
  const RunSeries all = collector.finish();
  Words warnings = faults.unreadable;
  warnings.insert(warnings.end(), faults.left_out.begin(), faults.left_out.end());
  if (all.runs.empty()) {
    warnings.emplace_back("assay: there is no run to make a history of");
    throw InputError(std::move(warnings));
  }

  History history{.rules = arguments,
                  .runs = all.runs,
                  .cases = case_histories(all, arguments.threshold),
                  .lacks_runs = !faults.unreadable.empty(),
                  .warnings = std::move(warnings)};
  for (CaseHistory& each : history.cases) each.fails = history.fails_on(each.verdict);
  put_worst_first(history.cases);
  add_notes(history, all);

  catch_interrupts();
  defer_interrupts();
  const bool all_written = write_each(reports, history_stream, history);
  const int status = history.status();
  if (status != exit_success) {
    log(LogLevel::error, status == exit_failure
                             ? "assay: the history fails"
                             : "assay: the history is inconclusive; its report says why");
  }
  const int ending = exit_status(all_written);
  return ending != exit_success ? ending : status;
}

}  // namespace assay::host
