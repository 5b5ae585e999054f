#include "host/gate/gate.hpp"

#include "host/analysis/analysis.hpp"
#include "host/analysis/comparing.hpp"
#include "host/gate/bisect.hpp"
#include "host/gate/git_revision.hpp"
#include "host/gate/old_side.hpp"
#include "host/gate/paired_run.hpp"
#include "host/pipeline/saved_runs.hpp"
#include "host/report/destination.hpp"
#include "host/run/device_locks.hpp"
#include "host/run/interrupt.hpp"
#include "host/suite/suite_reader.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

/// Measures the new side beside one old checkout. Making one refuses what it cannot judge.
class Gate {
 public:
  Gate(const Context& context, const RunArguments& arguments, const GateOptions& options,
       const std::vector<Suite>& suites, const PlannedRun& after, const std::string& old_folder)
      : context_(context),
        arguments_(arguments),
        options_(options),
        after_(after),
        before_(after, suites, arguments, old_folder, context.plugin_folders),
        paired_(pair_up(before_.run().plan, after.plan)),
        warnings_(before_.warnings(paired_.pairs)) {
    for (const std::string& id : after.stale_ids) warnings_.push_back(id + ": " + stale_tuning);
  }

  /// `reports` are only checked, so that none turns out to have nowhere to go.
  Comparison run(const std::vector<ReportRequest>& reports) const {
    Recorder old_recorder = recorder_for(before_.run(), "old");
    Recorder new_recorder = recorder_for(after_, "new");
    Words files = old_recorder.files();
    for (const std::string& file : new_recorder.files()) files.push_back(file);
    require_writable(reports, files);
    old_recorder.begin();
    new_recorder.begin();

    auto judgements = measure([&](const PlannedCase& planned, const Round& round) {
      (entry_of(planned, after_.suite) ? new_recorder : old_recorder).add(planned, round);
    });
    for (const CasePair& pair : paired_.pairs) {
      Judgement& judgement = judgements[pair.after->about.id];
      if (const auto doubt = before_.doubt_about(pair); doubt && judgement.change != Change::slower)
        judgement = {Change::unsure, judgement.ratio, {}, *doubt};
    }
    Comparison comparison = compare(
        finish(old_recorder.journal()), finish(new_recorder.journal()), options_.rules,
        [&](const Result&, const Result& result, size_t) { return judgements[result.about.id]; });
    comparison.method = "alternating";
    comparison.notes.emplace_back(
        "The sides ran back to back in random order. The intervals hold 95% for all cases "
        "together.");
    comparison.warnings.insert(comparison.warnings.end(), warnings_.begin(), warnings_.end());
    return comparison;
  }

 private:
  Recorder recorder_for(const PlannedRun& side, const char* name) const {
    std::optional<RunFolder> folder;
    if (!arguments_.out.empty()) folder = {arguments_.out + "/" + name};
    return {side, folder, side.header(/*parallel=*/false, context_.command)};
  }

  std::map<std::string, Judgement> measure(const RoundObserver& finished) const {
    auto cases = cases_in(after_.plan);
    cases.insert(cases.end(), paired_.others.begin(), paired_.others.end());
    const DeviceLocks locks = wait_for_devices(cases);
    Supervisor supervisor(paired_.others.size(), after_.sensors(), finished);
    return run_pairs(paired_, options_.rules.threshold, options_.budget, supervisor);
  }

  static RunResults finish(Journal& journal) {
    if (first_interrupt() == 0) journal.end();
    journal.sync();
    return analyse(journal.read());
  }

  const Context& context_;
  const RunArguments& arguments_;
  const GateOptions& options_;
  const PlannedRun& after_;
  OldSide before_;
  PairedCases paired_;
  Words warnings_;
};

/// The old side is the same for every commit, so its absence ends a bisection.
struct NoOldSide : InputError {
  using InputError::InputError;
};

void check_out_old_side(std::optional<GitRevision>& revision, const RunArguments& arguments,
                        const GateOptions& options, const Suite& suite) {
  try {
    revision.emplace(options.against, suite.folder);
  } catch (const InputError& error) {
    throw NoOldSide(error.messages);
  }
  if (!options.bisects) return;
  // Such a suite stays as it is while git moves between commits, so its keys are those of all.
  for (const std::string& file : arguments.source.suites) revision->add_if_untracked(file);
}

int compare_sides(Context& context, const RunArguments& arguments, const GateOptions& options,
                  const std::vector<ReportRequest>& reports) {
  const std::vector<Suite> suites = read_suites(arguments.source, context.diagnostics);
  const PlannedRun after(with_short_rounds(join_suites(suites)), arguments.planning,
                         context.discovery(), context.diagnostics);
  context.end_checks();
  after.refuse_soaks("--against");
  if (!after.unmet.empty()) throw Failed("a requirement is unmet: " + after.unmet.front().reason);

  std::optional<GitRevision> revision;
  if (!is_folder(options.against)) check_out_old_side(revision, arguments, options, after.suite);
  const std::string old_folder = revision ? revision->suite_folder() : options.against;
  Comparison comparison = Gate(context, arguments, options, suites, after, old_folder).run(reports);
  if (revision) comparison.notes.push_back("The old side is " + revision->description() + ".");
  const int status = report_comparison(comparison, reports);
  return options.bisects && first_interrupt() == 0 ? bisect_status(comparison) : status;
}

}  // namespace

int run_gate(Context& context, const RunArguments& arguments, const GateOptions& options) {
  const auto reports = context.reports(arguments.formats, comparison_stream);
  if (!options.bisects) return compare_sides(context, arguments, options, reports);

  const std::string start = options.against.substr(0, options.against.find_first_of("~^@", 1));
  if (start == "HEAD" || start == "@") {
    context.diagnostics.error(Position::of("--against"),
                              "HEAD moves with each step of a bisection; name the good commit by "
                              "its hash or a tag");
  }
  context.diagnostics.require_none();
  try {
    return compare_sides(context, arguments, options, reports);
  } catch (const NoOldSide&) {
    throw;
  } catch (const InputError& error) {
    return skip_commit(join(error.messages, "\n"));
  } catch (const std::exception& error) {
    return skip_commit(error.what());
  }
}

}  // namespace assay::host
