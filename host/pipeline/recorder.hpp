// Keeping a planned run's rounds: in a folder's journal, or without a folder in memory.
#pragma once

#include "host/pipeline/planned_run.hpp"
#include "host/results/journal.hpp"
#include "host/run/folder.hpp"

namespace assay::host {

/// It starts in two steps, so that no journal is left behind by a run that is refused between them.
class Recorder {
 public:
  /// Makes the folder. Throws InputError if that holds a run, unless `may_resume`.
  Recorder(const PlannedRun& run, std::optional<RunFolder> folder, RunHeader header,
           bool may_resume = false);

  /// Those that it will write, and no report may replace.
  Words files() const;
  /// Starts the journal; or opens the one that it resumes, and returns what that holds. Throws
  /// InputError.
  RecordedRun begin();

  void add(const PlannedCase& planned, Round round);
  Journal& journal() { return journal_; }

 private:
  void require_no_tunings() const;

  const PlannedRun& run_;
  std::optional<RunFolder> folder_;
  RunHeader header_;
  bool resumes_;
  Journal journal_;
};

}  // namespace assay::host
