#include <assay/text.hpp>

#include "host/analysis/analysis.hpp"
#include "host/cli/outcome.hpp"
#include "host/cli/suites.hpp"
#include "host/report/destination.hpp"
#include "host/report/stream.hpp"
#include "host/run/ceilings.hpp"
#include "host/run/folder.hpp"
#include "host/run/header.hpp"
#include "host/run/interrupt.hpp"
#include "host/run/supervisor.hpp"
#include "host/run/survey.hpp"
#include "host/suite/top_level.hpp"
#include "host/system/log.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

std::optional<RunFolder> folder_for(const RunArguments& arguments, const Suite& suite) {
  if (!arguments.out.empty()) return RunFolder{arguments.out};
  if (suite.output.save) return RunFolder::fresh(suite.output.folder, suite.name);
  return std::nullopt;
}

std::vector<Spelt> formats_for(const RunArguments& arguments, const Suite& suite,
                               const Catalogue& catalogue, const std::optional<RunFolder>& folder) {
  std::vector<Spelt> formats;
  for (const std::string& format : arguments.formats)
    formats.push_back({format, Position::of("--format")});
  if (formats.empty()) formats = suite.output.formats;
  if (formats.empty()) formats.push_back({catalogue.default_reporter, {}});
  // The saved results come first: they matter most if the reports are cut short.
  if (folder)
    formats.insert(formats.begin(), {catalogue.results_reporter + ":" + folder->results(), {}});
  return formats;
}

void print_plan(const Plan& plan) {
  std::string ids;
  for (const Heat& heat : plan) {
    for (const PlannedCase& each : heat) {
      ids += printable(each.about.id) + "\n";
      if (!each.verdict) continue;
      log(LogLevel::normal,
          each.about.id + ": " + name_of(each.verdict->status) + ": " + each.verdict->message);
    }
  }
  print(ids);
  log(LogLevel::terse, counted(count_cases(plan), "case") + "; nothing was run");
}

/// Refuses, before anything is measured, what is known to be unable to take the results.
Journal prepare_output(const std::optional<RunFolder>& folder,
                       const std::vector<ReportRequest>& reports) {
  Position at;
  try {
    if (folder) folder->claim();
    for (const ReportRequest& report : reports) {
      at = report.at;
      if (folder && real_path(report.path) == real_path(folder->journal())) {
        throw Failed(report.path + " is the run's journal; give the report another path");
      }
      require_writable(report.path);
    }
    at = {};
    return folder ? Journal(folder->journal()) : Journal();
  } catch (const Failed& failure) {
    throw InputError(at, failure.what());
  }
}

/// Returns whether it got to the end. Either way, the journal keeps what had finished.
bool measure(const Suite& suite, const Plan& plan, Survey& survey, Journal& journal) {
  try {
    CeilingFinder ceilings;
    run_plan(plan, [&](const PlannedCase& planned, const Round& round) {
      journal.add(planned.about, round);
      if (suite.measure_ceilings) ceilings.note(planned, round);
    });
    for (const MeasuredCeiling& ceiling : ceilings.find(survey.inventory(true)))
      journal.add(ceiling);
    journal.end();
    journal.sync();
    return true;
  } catch (const Interrupted&) {
    log(LogLevel::error, "assay: interrupted; reporting the cases that had finished");

  } catch (const Failed& failure) {
    log(LogLevel::error, std::string("assay: the run cannot go on: ") + failure.what());
  }
  return false;
}

/// A report that fails costs only itself.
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

}  // namespace

int run_command(const RunArguments& arguments) {
  const auto started = Clock::now();
  Diagnostics diagnostics;
  const Suite suite = join_suites(read_suites(arguments, diagnostics));
  catch_interrupts();  // Not before: reading may wait on a terminal, where Ctrl-C should just end
                       // it.
  Survey survey(arguments.plugin_folders);
  const auto folder = folder_for(arguments, suite);
  const auto reports = read_report_requests(
      formats_for(arguments, suite, survey.catalogue(), folder), survey.registry(), diagnostics);
  Plan plan =
      make_plan(suite, arguments.selection, survey.inventory(/*with_devices=*/true), diagnostics);
  report_diagnostics(diagnostics, survey.registry());
  survey.rest();
  if (plan.empty()) {
    log(LogLevel::error,
        "assay: --solution and --filter leave no case; --dry-run without them lists the ids");
    return exit_failure;
  }
  if (arguments.dry_run) {
    print_plan(plan);
    return exit_success;
  }

  Journal journal = prepare_output(folder, reports);
  journal.begin(describe_run(suite, plan, survey.registry(), arguments.command));
  const bool is_complete = measure(suite, std::exchange(plan, {}), survey, journal);
  defer_interrupts();
  const RunResults results = analyse(journal.read());
  const bool all_written = write_reports(reports, results);
  const bool succeeded = log_outcome(results, Clock::now() - started);
  if (folder) log(LogLevel::terse, "saved in " + folder->path);
  if (first_interrupt() != 0) return exit_signal_base + first_interrupt();
  return is_complete && succeeded && all_written ? exit_success : exit_failure;
}

}  // namespace assay::host
