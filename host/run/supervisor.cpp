#include "host/run/supervisor.hpp"

#include <algorithm>
#include <map>

#include <assay/text.hpp>

#include "host/measure/statistics.hpp"
#include "host/run/progress.hpp"
#include "host/run/worker.hpp"
#include "host/system/log.hpp"
#include "host/system/record.hpp"
#include "host/verify/inputs.hpp"
#include "host/worker/protocol.hpp"

namespace assay::host {
namespace {

Value request_for(const PlannedCase& planned) {
  const Settings& settings = *planned.settings;
  RoundRequest request{
      .backend = planned.backend->table,
      .device = static_cast<uint32_t>(planned.about.device.value_or(0)),
      .facts = *planned.facts,
      .workload = planned.workload->table,
      .solution = planned.solution->table,
      .assignment = {planned.about.params, planned.knobs, settings.method, settings.seed,
                     settings.verify, settings.track_memory, settings.max_workspace_bytes,
                     settings.counters, planned.solution->is_defined()}};
  if (planned.threads) request.facts.set("threads", *planned.threads);
  Value message = to_value(request);
  message.set("do", "round");
  return message;
}

uint64_t rounds_to_run(const Plan& plan) {
  uint64_t rounds = 0;
  for (const Heat& heat : plan) {
    for (const PlannedCase& each : heat) rounds += each.verdict ? 0 : each.about.rounds;
  }
  return rounds;
}

void shuffle(std::vector<const PlannedCase*>& cases, uint64_t seed) {
  for (size_t left = cases.size(); left > 1; --left) {
    std::swap(cases[left - 1], cases[derive_seed(seed, left) % left]);
  }
}

void log_round(const Case& about, uint64_t number, const Round& round) {
  if (!logs(LogLevel::verbose)) return;
  const std::string which = about.rounds > 1 ? ", round " + std::to_string(number + 1) : "";
  const std::string outcome = round.status == Status::ok
                                  ? time_text(median(round.samples_ns)) + " from " +
                                        counted(round.samples_ns.size(), "sample")
                                  : name_of(round.status) + ": " + round.message;
  log(LogLevel::verbose, about.id + which + ": " + outcome);
}

class Supervisor {
 public:
  Supervisor(const Plan& plan, const RoundObserver& finished)
      : finished_(finished), progress_(rounds_to_run(plan)) {}

  void run(const Heat& heat) {
    std::vector<const PlannedCase*> running;
    for (const PlannedCase& each : heat) {
      if (each.verdict) {
        settle(each, *each.verdict);
      } else {
        running.push_back(&each);
      }
    }
    const uint64_t rounds = heat.front().about.rounds;
    for (uint64_t number = 0; number < rounds && !running.empty(); ++number) {
      if (rounds > 1) {
        posts_.clear();
        shuffle(running,
                derive_seed(heat.front().settings->seed + heat.front().about.index, number));
      }
      for (const PlannedCase* each : std::exchange(running, {})) {
        if (run_round(*each, number)) running.push_back(each);
      }
    }
  }

 private:
  /// A device's worker.
  struct Post {
    std::optional<uint64_t> threads;
    std::optional<Worker> worker;
  };

  void settle(const PlannedCase& planned, const Verdict& verdict) const {
    Round round;
    round.started = utc_now();
    round.status = verdict.status;
    round.message = verdict.message;
    round.knobs = planned.knobs;
    log_round(planned.about, 0, round);
    finished_(planned, round);
  }

  /// Returns whether the case goes on.
  bool run_round(const PlannedCase& planned, uint64_t number) {
    progress_.begin(planned.about.id);
    Post& post = posts_[planned.about.device_id()];
    if (!post.worker || post.threads != planned.threads) post.worker.emplace();
    post.threads = planned.threads;

    const std::string started = utc_now();
    Round round = ask(*post.worker, planned);
    round.started = started;
    if (round.knobs.is_null()) round.knobs = planned.knobs;
    if (is_fault(round.status)) post.worker.reset();  // Its memory or its device may be spoilt.
    log_round(planned.about, number, round);
    finished_(planned, round);

    progress_.finish_round();
    if (round.status != Status::ok) progress_.drop_rounds(planned.about.rounds - number - 1);
    return round.status == Status::ok;
  }

  Round ask(Worker& worker, const PlannedCase& planned) {
    worker.slate().clear_samples();
    try {
      return from_value<Round>(worker.ask(request_for(planned), planned.settings->timeout,
                                          [this] { progress_.draw(); }));
    } catch (const Error& error) {
      Round round;
      round.status = status_for(error);
      round.message = error.what();
      round.samples_ns = worker.slate().samples_ns();
      return round;
    }
  }

  const RoundObserver& finished_;
  Progress progress_;
  std::map<std::string, Post> posts_;
};

}  // namespace

void run_plan(const Plan& plan, const RoundObserver& finished) {
  Supervisor supervisor(plan, finished);
  for (const Heat& heat : plan) supervisor.run(heat);
}

}  // namespace assay::host
