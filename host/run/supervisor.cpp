#include "host/run/supervisor.hpp"

#include <assay/text.hpp>

#include "host/measure/chance.hpp"
#include "host/measure/statistics.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

void log_round(const Case& about, uint64_t number, const Round& round) {
  if (!logs(LogLevel::verbose)) return;
  const std::string which = about.rounds > 1 ? ", round " + std::to_string(number + 1) : "";
  const std::string outcome = round.status == Status::ok
                                  ? time_text(median(round.samples_ns)) + " from " +
                                        counted(round.samples_ns.size(), "sample")
                                  : name_of(round.status) + ": " + round.message;
  log(LogLevel::verbose, about.id + which + ": " + outcome);

  for (const Value& tensor : round.dump.list()) {
    Words values;
    for (const Value& value : tensor["values"].list()) values.push_back(spell(value));
    log(LogLevel::debug,
        spell(tensor["name"]) + " from element " + spell(tensor["first"]) + ": " + join(values));
  }
}

}  // namespace

std::vector<const PlannedCase*> Supervisor::run(const Heat& heat) {
  std::vector<const PlannedCase*> running;
  for (const PlannedCase& each : heat) {
    if (each.verdict) {
      settle(each, round_for(*each.verdict, each.knobs));
    } else {
      running.push_back(&each);
    }
  }
  const uint64_t rounds = heat.front().about.rounds;
  Chance chance(derive_seed(heat.front().settings->seed, heat.front().about.index));
  for (uint64_t number = 0; number < rounds && !running.empty(); ++number) {
    if (rounds > 1) {
      crew_.dismiss();
      chance.shuffle(running);
    }
    for (const PlannedCase* each : std::exchange(running, {})) {
      if (run_round(*each, number).status == Status::ok) {
        running.push_back(each);
      } else {
        progress_.drop_rounds(rounds - number - 1);
      }
    }
  }
  return running;
}

Round Supervisor::run_round(const PlannedCase& planned, uint64_t number) {
  progress_.begin(planned.about.id);
  Round round = crew_.measure(planned, [this] { progress_.draw(); });
  log_round(planned.about, number, round);
  finished_(planned, round);
  progress_.finish_round();
  return round;
}

void Supervisor::settle(const PlannedCase& planned, const Round& round) const {
  log_round(planned.about, 0, round);
  finished_(planned, round);
}

uint64_t count_rounds(const Plan& plan) {
  uint64_t rounds = 0;
  for (const Heat& heat : plan) {
    for (const PlannedCase& each : heat) rounds += each.verdict ? 0 : each.about.rounds;
  }
  return rounds;
}

void run_plan(const Plan& plan, const RoundObserver& finished) {
  Supervisor supervisor(count_rounds(plan), {}, finished);
  for (const Heat& heat : plan) supervisor.run(heat);
}

}  // namespace assay::host
