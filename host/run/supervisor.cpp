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

HeadStart Course::head_start_of(const PlannedCase& planned) const {
  const auto found = head_starts.find(planned.about.index);
  return found != head_starts.end() ? found->second : HeadStart{};
}

std::vector<const PlannedCase*> Supervisor::admit(const Heat& heat, const Course& course) {
  const uint64_t rounds = heat.front().about.rounds;
  std::vector<const PlannedCase*> admitted;
  for (const PlannedCase& each : heat) {
    const HeadStart start = course.head_start_of(each);
    if (each.verdict) {
      if (start.rounds == 0) settle(each, round_for(*each.verdict, each.knobs));
      continue;
    }
    progress_.drop_rounds(start.has_ended ? rounds : std::min(start.rounds, rounds));
    if (!start.has_ended) admitted.push_back(&each);
  }
  return admitted;
}

std::vector<const PlannedCase*> Supervisor::run(const Heat& heat, const Course& course) {
  const uint64_t rounds = heat.front().about.rounds;
  std::vector<const PlannedCase*> running = admit(heat, course);
  Chance chance(derive_seed(heat.front().settings->seed, heat.front().about.index));
  for (uint64_t number = 0; number < rounds && !running.empty(); ++number) {
    if (rounds > 1) {
      crew_.dismiss();
      chance.shuffle(running);
    }
    std::vector<const PlannedCase*> due;
    for (const PlannedCase* each : std::exchange(running, {}))
      (course.head_start_of(*each).rounds > number ? running : due).push_back(each);
    for (const Wave& wave : waves_of(due, course.pace)) {
      const std::vector<Round> found = run_wave(wave, number, course);
      for (size_t index = 0; index < wave.size(); ++index) {
        if (found[index].status == Status::ok) {
          running.push_back(wave[index]);
        } else {
          progress_.drop_rounds(rounds - number - 1);
        }
      }
    }
  }
  return running;
}

Round Supervisor::run_round(const PlannedCase& planned, uint64_t number) {
  return std::move(run_wave({&planned}, number, {}).front());
}

std::vector<Round> Supervisor::run_wave(const Wave& wave, uint64_t number, const Course& course) {
  progress_.begin(wave.front()->about.id);
  std::vector<Round> rounds(wave.size());
  const auto ended = [&](size_t place, Round round) {
    if (wave.size() > 1 && !round.method.is_null()) round.method.set("parallel", wave.size());
    finished_(*wave[place], round);
    log_round(wave[place]->about, number, round);
    progress_.finish_round();
    rounds[place] = std::move(round);
  };
  if (course.soak && wave.front()->settings->soak) {
    course.soak(wave, ended);
  } else {
    crew_.measure(wave, ended, [this] { progress_.draw(); });
  }
  return rounds;
}

void Supervisor::settle(const PlannedCase& planned, const Round& round) const {
  finished_(planned, round);
  log_round(planned.about, 0, round);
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
