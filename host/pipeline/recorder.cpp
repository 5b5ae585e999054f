#include "host/pipeline/recorder.hpp"

#include "host/run/resume.hpp"
#include "host/system/files.hpp"

namespace assay::host {

Recorder::Recorder(const PlannedRun& run, std::optional<RunFolder> folder, RunHeader header,
                   bool may_resume)
    : run_(run),
      folder_(std::move(folder)),
      header_(std::move(header)),
      resumes_(may_resume && folder_ && exists(folder_->journal())) {
  if (!folder_ || resumes_) return;
  as_input_error([&] { folder_->claim(); });
  require_no_tunings();
}

Words Recorder::files() const {
  if (!folder_) return {};
  if (header_.tuning) return {folder_->journal(), folder_->tunings()};
  return {folder_->journal()};
}

void Recorder::require_no_tunings() const {
  if (folder_ && header_.tuning && exists(folder_->tunings()))
    throw InputError({},
                     folder_->tunings() + " is there already; name another folder, or remove it");
}

RecordedRun Recorder::begin() {
  return as_input_error([&] {
    if (folder_) journal_ = Journal(folder_->journal(), resumes_);
    RecordedRun earlier = journal_.read();
    if (!earlier.run) {
      if (folder_ && resumes_ && exists(folder_->results()))
        throw Failed(folder_->journal() + " has no run in it, and " + folder_->results() +
                     " is all that is left; name another folder");
      require_no_tunings();
      journal_.begin(header_);
    } else {
      require_same_run(*earlier.run, header_);
      if (earlier.run->tuning.has_value() != header_.tuning.has_value() || earlier.run->load)
        throw Failed("it cannot be resumed, as another command made that run");
      const auto aim = [](const RunHeader& run) {
        const Tuning tuning = run.tuning.value_or(Tuning{});
        return std::pair(tuning.objective, tuning.across);
      };
      if (aim(*earlier.run) != aim(header_))
        throw Failed("it cannot be resumed with another --objective or --across");
    }
    return earlier;
  });
}

void Recorder::add(const PlannedCase& planned, Round round) {
  if (run_.stale_ids.contains(planned.about.id)) round.warnings.emplace_back(stale_tuning);
  if (planned.tuned_by != nullptr && planned.tuned_by->problem != planned.about.problem)
    round.warnings.push_back("it was not tuned, and has the knobs of " + planned.tuned_by->problem);
  journal_.add(planned.about, round);
}

}  // namespace assay::host
