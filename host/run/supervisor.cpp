#include "host/run/supervisor.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "host/measure/chance.hpp"
#include "host/measure/statistics.hpp"
#include "host/run/load.hpp"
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

  for (const TensorWindow& tensor : round.dump.value_or(Dump{})) {
    Words values;
    for (const Value& value : tensor.values) values.push_back(spell(value));
    log(LogLevel::debug,
        tensor.name + " from element " + std::to_string(tensor.first) + ": " + join(values));
  }
}

/// Random in one round and reversed in the next, so that no case is earlier than another on the
/// whole.
void reorder(std::vector<const PlannedCase*>& cases, const PlannedCase& first, uint64_t number) {
  if (number % 2 == 1) return std::reverse(cases.begin(), cases.end());
  Chance(derive_seed(derive_seed(first.settings->seed, first.about.index), number)).shuffle(cases);
}

}  // namespace

ResumeState RunOptions::resume_state_of(const PlannedCase& planned) const {
  const auto found = resume_states.find(planned.about.index);
  return found != resume_states.end() ? found->second : ResumeState{};
}

std::vector<const PlannedCase*> Supervisor::admit(const CaseGroup& group,
                                                  const RunOptions& options) {
  const uint64_t rounds = group.front().about.rounds;
  std::vector<const PlannedCase*> admitted;
  for (const PlannedCase& each : group) {
    const ResumeState start = options.resume_state_of(each);
    if (each.verdict) {
      if (start.rounds == 0) record(each, round_for(*each.verdict, each.knobs));
      continue;
    }
    progress_.drop_rounds(start.has_ended ? rounds : std::min(start.rounds, rounds));
    if (!start.has_ended) admitted.push_back(&each);
  }
  return admitted;
}

std::vector<const PlannedCase*> Supervisor::run(std::span<const CaseGroup> groups,
                                                const RunOptions& options) {
  const auto is_soak = [](const CaseGroup& group) {
    return group.front().settings->soak.has_value();
  };
  std::vector<const PlannedCase*> survivors;
  while (!groups.empty()) {
    const auto before_soak = std::ranges::find_if(groups, is_soak) - groups.begin();
    const size_t count = std::max<size_t>(static_cast<size_t>(before_soak), 1);
    std::ranges::copy(run_passes(groups.first(count), options), std::back_inserter(survivors));
    groups = groups.subspan(count);
  }
  return survivors;
}

std::vector<const PlannedCase*> Supervisor::run_passes(std::span<const CaseGroup> groups,
                                                       const RunOptions& options) {
  uint64_t passes = 0;
  for (const CaseGroup& group : groups) passes = std::max(passes, group.front().about.rounds);
  std::vector<std::vector<const PlannedCase*>> running(groups.size());
  for (uint64_t number = 0; number < passes; ++number) {
    if (passes > 1) pool_.dismiss();
    for (size_t place = 0; place < groups.size(); ++place) {
      const PlannedCase& first = groups[place].front();
      if (number >= first.about.rounds) continue;
      if (number == 0) running[place] = admit(groups[place], options);
      if (first.about.rounds > 1) reorder(running[place], first, number);
      run_turn(running[place], number, options);
    }
  }
  std::vector<const PlannedCase*> survivors;
  for (const auto& each : running) survivors.insert(survivors.end(), each.begin(), each.end());
  return survivors;
}

void Supervisor::run_pass(std::vector<const PlannedCase*>& running, uint64_t number) {
  pool_.dismiss();
  reorder(running, *running.front(), number);
  run_turn(running, number, {});
}

void Supervisor::run_turn(std::vector<const PlannedCase*>& running, uint64_t number,
                          const RunOptions& options) {
  std::vector<const PlannedCase*> due = running;
  std::erase_if(
      due, [&](const PlannedCase* each) { return options.resume_state_of(*each).rounds > number; });
  for (const ParallelBatch& batch : parallel_batches_of(due, options.pace)) {
    const std::vector<Round> found = run_batch(batch, number);
    for (size_t index = 0; index < batch.size(); ++index) {
      if (found[index].status == Status::ok) continue;
      progress_.drop_rounds(std::max(batch[index]->about.rounds, number + 1) - number - 1);
      std::erase(running, batch[index]);
    }
  }
}

Round Supervisor::run_round(const PlannedCase& planned, uint64_t number) {
  return std::move(run_batch({&planned}, number).front());
}

std::vector<Round> Supervisor::run_batch(const ParallelBatch& batch, uint64_t number) {
  progress_.begin(batch.front()->about.id);
  std::vector<Round> rounds(batch.size());
  const auto ended = [&](size_t place, Round round) {
    if (batch.size() > 1 && round.method.strategy) round.method.parallel = batch.size();
    if (number > 0) {  // Results have the first round's.
      round.tensors.reset();
      round.series = {};
    }
    finished_(*batch[place], round);
    log_round(batch[place]->about, number, round);
    progress_.finish_round();
    rounds[place] = std::move(round);
  };
  const auto draw = [this] { progress_.draw(); };
  if (batch.front()->settings->soak) {
    soak(pool_, batch, ended, draw);
  } else {
    pool_.measure(batch, number, ended, draw);
  }
  return rounds;
}

void Supervisor::record(const PlannedCase& planned, const Round& round) const {
  finished_(planned, round);
  log_round(planned.about, 0, round);
}

uint64_t count_rounds(const Plan& plan) {
  uint64_t rounds = 0;
  for (const PlannedCase* each : cases_in(plan)) rounds += each->verdict ? 0 : each->about.rounds;
  return rounds;
}

void run_plan(const Plan& plan, const RoundObserver& finished) {
  Supervisor(count_rounds(plan), {}, finished).run(plan);
}

}  // namespace assay::host
