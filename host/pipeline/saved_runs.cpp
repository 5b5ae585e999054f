#include "host/pipeline/saved_runs.hpp"

#include <future>

#include "host/analysis/anonymity.hpp"
#include "host/analysis/comparing.hpp"
#include "host/analysis/side_by_side.hpp"
#include "host/report/destination.hpp"
#include "host/report/saved_run.hpp"
#include "host/report/stream.hpp"
#include "host/run/interrupt.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/files.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

std::vector<ReportRequest> checked_reports(Context& context, const SavedRuns& runs,
                                           const char* kind) {
  auto reports = context.reports(runs.formats, kind);
  context.end_checks();
  const Words files = files_of_runs(runs.paths);
  require_writable(reports, files, files.size() == 1 ? files.front() : "");
  return reports;
}

/// The name of each run's file or folder; or their numbers, if those are not all different.
Words labels_for(const Words& paths, bool by_number) {
  Words labels;
  for (const std::string& path : paths) {
    const std::string real = real_path(path + (is_folder(path) ? "/journal" : ""));
    const bool is_nameless = stem_of(real) == "journal" || stem_of(real) == "results";
    const std::string label = is_nameless ? name_in(folder_of(real)) : stem_of(real);
    if (!add_once(labels, by_number ? "run " + std::to_string(labels.size() + 1) : label))
      return labels_for(paths, true);
  }
  return labels;
}

void note_other_program(const RunResults& side, Words& notes) {
  if (side.run.made_by.empty()) return;
  add_once(notes, "The rounds from " + side.run.made_by +
                      " share a process, so they vary less than processes do, and the intervals "
                      "may be too narrow by that much.");
  if (side.run.made_by == "nvbench")
    add_once(notes, "However many samples nvbench takes, they count as 100 rounds at most.");
}

}  // namespace

int report_runs(Context& context, const SavedRuns& runs) {
  const auto reports = checked_reports(context, runs, run_stream);
  std::vector<RunResults> loaded;
  for (const std::string& path : runs.paths) {
    if (loaded.emplace_back(load_run(path)).run.complete) continue;
    log(LogLevel::terse, path + ": warning: this run was cut short; what had finished is reported");
  }
  RunResults results =
      loaded.size() == 1 ? std::move(loaded.front())
                         : side_by_side(std::move(loaded), labels_for(runs.paths, runs.anonymize));
  if (runs.anonymize) anonymize(results);
  catch_interrupts();
  return exit_status(write_reports(reports, results));
}

int compare_runs(Context& context, const SavedRuns& runs, const ComparisonRules& rules) {
  const auto reports = checked_reports(context, runs, comparison_stream);
  auto reading = std::async(std::launch::async, load_for_comparing, runs.paths.at(1));
  RunResults before = load_for_comparing(runs.paths.at(0));
  RunResults after = reading.get();
  const bool is_another_machine = before.run.machine.name != after.run.machine.name;
  if (runs.anonymize) {
    anonymize(before);
    anonymize(after);
  }
  Comparison comparison = compare_separate(before, after, rules);
  if (runs.anonymize && is_another_machine) comparison.warnings.emplace_back("the machine differs");
  note_other_program(before, comparison.notes);
  note_other_program(after, comparison.notes);
  catch_interrupts();
  return report_comparison(comparison, reports);
}

int report_comparison(const Comparison& comparison, const std::vector<ReportRequest>& reports) {
  defer_interrupts();
  const bool all_written = write_reports(reports, comparison);
  Words parts;
  for (size_t index = 0; index < names_of(Change{}).size(); ++index) {
    const auto change = static_cast<Change>(index);
    const uint64_t count = comparison.count(change);
    if (count > 0 || change == Change::unsure)
      parts.push_back(std::to_string(count) + " " + name_of(change));
  }
  const Conclusion conclusion = comparison.conclusion();
  if (conclusion == Conclusion::passed) {
    log(LogLevel::terse, join(parts));
  } else if (conclusion == Conclusion::inconclusive) {
    log(LogLevel::error, "assay: the comparison is inconclusive: " + join(parts) +
                             "; each unsure case says what would settle it");
  } else {
    log(LogLevel::error, (comparison.has_ratios() ? "assay: the comparison fails: "
                                                  : "assay: nothing could be compared: ") +
                             join(parts));
  }
  const int status = exit_status(conclusion != Conclusion::failed && all_written);
  return status == exit_success && conclusion != Conclusion::passed ? exit_inconclusive : status;
}

}  // namespace assay::host
