#include "host/fleet/pair_run.hpp"

#include <unistd.h>

#include "host/fleet/node_status.hpp"
#include "host/report/saved_run.hpp"
#include "host/run/heartbeat.hpp"
#include "host/run/interrupt.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

std::string obstacle_file(const std::string& folder) { return folder + "/obstacle.txt"; }

}  // namespace

PairRun::PairRun(Context& context, RunArguments arguments, Duration limit)
    : folder_(arguments.out), limit_(limit) {
  remove_tree(folder_);
  make_folder(folder_);
  arguments.only_saves = true;
  arguments.resume = false;
  process_.emplace([&] {
    _exit(status_of([&] {
      log_into(folder_);
      keep_obstacle_in(obstacle_file(folder_));
      return run_suites(context, arguments);
    }));
  });
}

bool PairRun::has_ended() {
  constexpr Duration time_to_end_its_launcher = std::chrono::seconds(15);
  if (!process_ || process_->ending()) return true;
  const auto now = Clock::now();
  if (!asked_to_end_ && (first_interrupt() != 0 || now - started_ > limit_)) {
    process_->ask_to_end();
    asked_to_end_ = now;
  }
  if (asked_to_end_ && now - *asked_to_end_ > time_to_end_its_launcher) process_.reset();
  return !process_;
}

PairRun::Outcome PairRun::outcome() const {
  const auto failure = [](const std::string& cause, bool is_wrong = false) {
    return Outcome{{.fault = cause.substr(0, cause.find('\n')), .is_wrong = is_wrong}};
  };
  RunResults results;
  try {
    results = load_run(folder_);
  } catch (const InputError& unread) {
    log(LogLevel::debug, unread.what());
  }
  Outcome best;
  std::string no_rate = "no case has a rate in bytes";
  for (const Contest& contest : results.contests) {
    for (const Result& result : contest) {
      const Round& found = result.found;
      if (found.status == Status::failed) return failure(found.message);
      if (is_fault(found.status))
        return failure(name_of(found.status) + ": " + found.message, found.status == Status::wrong);
      if (found.status == Status::skipped) no_rate = "skipped: " + found.message;
      // Of a gather between two ranks, only half crosses the link.
      const Value gbps = found.metrics["busbw_gbps"].otherwise(found.metrics["gbps"]);
      if (gbps.is_number() && gbps.real() > best.measurement.gbps.value_or(0))
        best = {{.gbps = gbps.real()}, result.about.id};
    }
  }
  if (results.run.complete) return best.measurement.gbps ? best : failure(no_rate);
  if (asked_to_end_) {
    const auto obstacle = try_read_file(obstacle_file(folder_));
    return failure("it did not end within " + exact_time_text(limit_) +
                   (obstacle ? "; " + *obstacle : ""));
  }
  const Words lines = split(try_read_file(folder_ + "/log.txt").value_or(""), '\n');
  return failure("its run did not finish" + (lines.empty() ? "" : ": " + lines.front()));
}

}  // namespace assay::host
