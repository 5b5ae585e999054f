// The steps around the measuring that `run`, `tune` and `load` share.
#pragma once

#include "host/pipeline/recorder.hpp"
#include "host/results/result.hpp"
#include "host/run/ceilings.hpp"
#include "host/run/supervisor.hpp"

namespace assay::host {

struct RunArguments {
  SuiteArguments source;
  PlanOptions planning;
  std::vector<LocatedText> formats;
  std::string out;
  bool dry_run = false;
  bool resume = false;
  bool parallel = false;
  bool only_saves = false;  ///< It writes no report but the results in `out`.
  Words wrapper;
};

/// Those that are asked for or else the default, after the results that a folder keeps.
std::vector<LocatedText> formats_for(const RunArguments& arguments, const Suite& suite,
                                     const Catalogue& catalogue,
                                     const std::optional<RunFolder>& folder);

/// Logs how a run went, and returns whether that is a success.
using RunJudge = std::function<bool(const RunResults&, Duration took)>;

/// The usual RunJudge: something was measured, and every case is ok or skipped.
bool log_outcome(const RunResults& results, Duration took);

/// Call `open_journal`, `measure` and `conclude`, in that order.
class Run {
 public:
  /// Plans it, and ends the context's checks.
  Run(Context& context, const RunArguments& arguments, Suite suite);

  PlannedRun& planned() { return planned_; }
  const std::optional<RunFolder>& folder() const { return folder_; }
  Journal& journal() { return recorder_.value().journal(); }

  /// For --dry-run. Returns the exit status, which is a failure if the run is known to fail.
  int print_plan() const;

  /// Starts the journal; or with --resume goes on with the one that is there, and returns what it
  /// holds. Throws InputError if the results are known to have nowhere to go.
  RecordedRun open_journal(std::optional<Tuning> tuning = {},
                           std::optional<LoadSettings> load = {});
  /// What the journal holds already of each planned case. Throws InputError.
  std::map<uint64_t, ResumeState> recall(const RecordedRun& earlier);

  /// Waits for the devices, runs `body`, and then the probes for ceilings. Whatever cuts that
  /// short, the journal keeps what had finished.
  void measure(const std::function<void(Supervisor&)>& body,
               Duration sensor_interval = usual_sensor_interval);

  /// Writes the reports, and returns the exit status.
  int conclude(const RunJudge& judge = log_outcome);

 private:
  void note_ceilings(const PlannedCase& planned, const Round& round);

  const Context& context_;
  const RunArguments& arguments_;
  Clock::time_point started_ = Clock::now();
  std::optional<RunFolder> folder_;
  std::vector<ReportRequest> reports_;
  PlannedRun planned_;
  std::optional<Recorder> recorder_;
  CeilingFinder ceilings_;
  bool is_resumed_ = false;
};

/// `assay run`. Returns the exit status.
int run_suites(Context& context, const RunArguments& arguments);

}  // namespace assay::host
