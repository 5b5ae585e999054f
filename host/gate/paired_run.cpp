#include "host/gate/paired_run.hpp"

#include "host/analysis/matching.hpp"
#include "host/measure/chance.hpp"
#include "host/run/interrupt.hpp"

namespace assay::host {
namespace {

std::vector<MatchKeys> match_keys(const std::vector<const PlannedCase*>& cases) {
  std::vector<MatchKeys> keys;
  keys.reserve(cases.size());
  for (const PlannedCase* each : cases) keys.push_back(keys_of_case(each->about));
  return keys;
}

class PairRunner {
 public:
  PairRunner(Supervisor& supervisor, uint64_t seed) : supervisor_(supervisor), chance_(seed) {}

  bool was_interrupted() const { return was_interrupted_; }

  std::optional<double> time_of(const PlannedCase& planned) {
    if (was_interrupted_) return std::nullopt;
    if (planned.verdict) {
      supervisor_.record(planned, round_for(*planned.verdict, planned.knobs));
      return std::nullopt;
    }
    try {
      const Round round = supervisor_.run_round(planned, rounds_done_[&planned]++);
      supervisor_.pool().dismiss();
      return round.status == Status::ok ? std::optional(median(round.samples_ns)) : std::nullopt;
    } catch (const Interrupted&) {
      supervisor_.pool().dismiss();
      was_interrupted_ = true;
      return std::nullopt;
    }
  }

  std::optional<double> ratio_of(const CasePair& pair) {
    const bool old_is_first = chance_.below(2) == 0;
    const auto first = time_of(*(old_is_first ? pair.before : pair.after));
    const auto second = time_of(*(old_is_first ? pair.after : pair.before));
    if (!first || !second) return std::nullopt;
    return old_is_first ? *second / *first : *first / *second;
  }

 private:
  Supervisor& supervisor_;
  Chance chance_;
  std::map<const PlannedCase*, uint64_t> rounds_done_;
  bool was_interrupted_ = false;
};

}  // namespace

PairedCases pair_up(const Plan& before, const Plan& after) {
  const auto old_cases = cases_in(before);
  const auto new_cases = cases_in(after);
  PairedCases paired;
  for (const Match& each : match(match_keys(old_cases), match_keys(new_cases))) {
    const CasePair pair{each.before ? old_cases[*each.before] : nullptr,
                        each.after ? new_cases[*each.after] : nullptr};
    if (each.before && each.after && !pair.before->verdict && !pair.after->verdict) {
      paired.pairs.push_back(pair);
      continue;
    }
    if (each.before) paired.others.push_back(pair.before);
    if (each.after) paired.others.push_back(pair.after);
  }
  return paired;
}

std::map<std::string, Judgement> run_pairs(const PairedCases& paired, double threshold,
                                           Duration budget, Supervisor& supervisor) {
  const auto start = Clock::now();
  // Not the suite's seed: an order that every run repeats could fall in step with the machine's
  // noise.
  PairRunner runner(supervisor, static_cast<uint64_t>(start.time_since_epoch().count()));
  for (const PlannedCase* each : paired.others) runner.time_of(*each);

  double rounds = 0;
  const auto measure = [&](size_t index) {
    const double spent = to_ns(Clock::now() - start) / to_ns(budget);
    const double rounds_left = rounds > 0 && spent < 1 ? rounds * (1 - spent) / spent : 0;
    supervisor.progress().expect_rounds(static_cast<uint64_t>(rounds_left) + 2);
    rounds += 2;
    return runner.ratio_of(paired.pairs[index]);
  };
  const auto has_time = [&] { return !runner.was_interrupted() && Clock::now() - start < budget; };
  std::vector<Judgement> judgements = alternate(paired.pairs.size(), threshold, measure, has_time);

  std::map<std::string, Judgement> by_id;
  for (size_t index = 0; index < judgements.size(); ++index) {
    by_id[paired.pairs[index].after->about.id] = std::move(judgements[index]);
  }
  return by_id;
}

Suite with_short_rounds(Suite suite) {
  const StopRule usual = StopRule::defaults(Strategy::precise);
  for (Benchmark& benchmark : suite.benchmarks) {
    benchmark.settings.rounds = 1;
    StopRule& rule = benchmark.settings.method.stop;
    if (rule.strategy != usual.strategy || rule.min_time != usual.min_time ||
        rule.max_time != usual.max_time)
      continue;
    rule.min_time = std::chrono::milliseconds(10);
    rule.max_time = std::chrono::milliseconds(30);
  }
  return suite;
}

}  // namespace assay::host
