#include "host/tune/device_evaluator.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <assay/text.hpp>

#include "host/abi/facts.hpp"
#include "host/measure/chance.hpp"
#include "host/measure/rounds.hpp"
#include "host/measure/statistics.hpp"

namespace assay::host {
namespace {

constexpr double close_behind = 1.1;

/// The suite's values for the knobs that it names, and the plugin's for the others.
KnobSpace space_of(const KnobSpace& written, const Value& offered) {
  KnobSpace space = written;
  for (const auto& [name, values] : offered.map()) {
    if (std::ranges::count(written.knobs, name, &Knob::name) == 0)
      space.knobs.push_back({name, values.list()});
  }
  return space;
}

bool has_too_many_to_try(const KnobSpace& space, const PlannedCase& solution) {
  return space.size() > max_cases &&
         !list_settings(space, solution.about.params, solution.facts, max_cases);
}

Search::Filter constraints_of(const PlannedCase& solution) {
  return [&solution, has_warned = std::make_shared<bool>()](const Value& setting) {
    try {
      return solution.space->allows(setting, solution.about.params, solution.facts);
    } catch (const InputError& fault) {  // Hours of search must not end for it.
      if (!std::exchange(*has_warned, true))
        log(LogLevel::terse, std::string(fault.what()) + "; such settings are left out");
      return false;
    }
  };
}

class DeviceEvaluator : public Evaluator {
 public:
  DeviceEvaluator(std::vector<const PlannedCase*> planned, TuningSession& session)
      : planned_(std::move(planned)), session_(session) {}

  std::vector<SolutionSpace> open() override {
    session_.precompiler.dismiss();
    std::vector<SolutionSpace> spaces;
    for (const PlannedCase* each : planned_) {
      auto space = space_for(*each);
      if (!space) continue;
      solutions_.push_back(each);
      spaces.push_back({each->about,
                        Facts(*each->facts).name().value_or(""),
                        std::move(*space),
                        constraints_of(*each),
                        {each->about.params, each->facts},
                        derive_seed(each->settings->seed, each->about.index)});
    }
    return spaces;
  }

  size_t lookahead() const override {
    size_t most = 0;
    for (const PlannedCase* each : solutions_)
      most = std::max(most, session_.precompiler.capacity(*each));
    return most;
  }

  void prepare(const Candidate& candidate) override {
    PlannedCase planned = *solutions_[candidate.solution];
    planned.set_knobs(candidate.knobs);
    session_.precompiler.start(planned);
  }

  Round screen(const Candidate& candidate, double least_cost, uint64_t tries_left) override {
    supervisor_.progress().expect_rounds(tries_left);
    PlannedCase planned = case_of(*solutions_[candidate.solution], Stage::screened);
    Settings settings = *planned.settings;
    settings.method = screening_method(settings.method, least_cost, options_.objective);
    settings.counters.reset();
    planned.settings = &settings;
    planned.set_knobs(candidate.knobs);
    session_.precompiler.wait_for(planned);
    if (auto dropped = drop_if_behind(planned, least_cost)) return std::move(*dropped);
    Round round = supervisor_.run_round(planned);
    require_energy_sensor(planned, round);
    return round;
  }

  void skip(size_t solution, const std::string& reason) override {
    record_unsearched(*solutions_[solution], round_for({Status::skipped, reason}, {}));
  }

  std::vector<bool> hold_finals(const std::vector<Candidate>& finalists,
                                const FinalsSchedule& schedule) override {
    session_.precompiler.dismiss();
    CaseGroup group;
    for (const Candidate& each : finalists) {
      PlannedCase& finalist =
          group.emplace_back(case_of(*solutions_[each.solution], Stage::finalist));
      finalist.about.rounds = schedule.least_rounds();
      finalist.set_knobs(each.knobs);
    }
    set_baseline(group);
    supervisor_.progress().expect_rounds(schedule.rounds * finalists.size());
    return run_passes(group, schedule);
  }

  Duration start_up() const override {
    return session_.start_up[planned_.front()->about.device_id()];
  }

 private:
  PlannedCase case_of(PlannedCase planned, Stage stage) {
    planned.about.index = session_.next_index++;
    planned.about.stage = stage;
    planned.about.objective = options_.objective;
    planned.about.rounds = 1;
    planned.about.baseline.reset();
    planned.about.expect.clear();
    return planned;
  }

  std::nullopt_t record_unsearched(const PlannedCase& solution, const Round& round) {
    supervisor_.record(case_of(solution, Stage::none), round);
    return std::nullopt;
  }

  std::optional<KnobSpace> space_for(const PlannedCase& solution) {
    if (solution.verdict) return record_unsearched(solution, round_for(*solution.verdict, {}));
    const auto asked = Clock::now();
    const auto offered = supervisor_.pool().knobs_offered(solution);
    session_.start_up.try_emplace(solution.about.device_id(), Clock::now() - asked);
    if (const auto* refusal = std::get_if<Round>(&offered))
      return record_unsearched(solution, *refusal);
    KnobSpace space = space_of(*solution.space, std::get<Value>(offered));
    if (options_.budget.written || !has_too_many_to_try(space, solution)) return space;
    const std::string reason = "its knobs have " + number_text(space.size()) +
                               " settings, too many to try them all; give a --budget";
    return record_unsearched(solution, round_for({Status::failed, reason}, {}));
  }

  /// Checking a candidate often takes ten times as long as timing it, so a search against the clock
  /// checks only a new leader. Returns the round of any other, which has no time to show unless it
  /// reaches the finals.
  std::optional<Round> drop_if_behind(PlannedCase candidate, double best_ns) {
    Settings unchecked = *candidate.settings;
    if (!options_.budget.time || options_.objective != Objective::time || !unchecked.verify ||
        !std::isfinite(best_ns))
      return std::nullopt;
    unchecked.verify = false;
    unchecked.method.stop.hopeless_ns = close_behind * best_ns;
    candidate.settings = &unchecked;
    Round round = supervisor_.pool().measure(candidate);
    if (round.status == Status::ok) {
      if (median(round.samples_ns) < best_ns) return std::nullopt;
      round.status = Status::skipped;
      round.message = "dropped unchecked, as it was behind the best so far";
    }
    supervisor_.record(candidate, round);
    supervisor_.progress().finish_round();
    return round;
  }

  /// Without one, every candidate would fail in the same way.
  void require_energy_sensor(const PlannedCase& planned, const Round& round) {
    has_energy_ = has_energy_ || round.sensors.has("energy_j");
    if (has_energy_ || round.message != no_energy_reading) return;
    throw Failed("no sensor gives the energy of " + planned.about.device_id() +
                 "; `assay doctor` lists its sensors, and `sensors` must not be false");
  }

  Settings for_finals(Settings settings, const FinalsSchedule& schedule, size_t finalists,
                      bool is_first) const {
    Method& method = settings.method;
    if (std::exchange(settings.shares_rule, false))
      method.stop = share_of(method.stop, schedule.rounds, 0);
    // The checks take about as long again as the samples, and in the first round up to 24 times.
    const auto parts = static_cast<int64_t>((is_first ? 48 : 2 * schedule.rounds) * finalists);
    if (schedule.time) method = within(method, *schedule.time / parts);
    if (options_.objective == Objective::energy) method = for_energy(method);
    return settings;
  }

  /// The best in the screening stands for the baseline's solution.
  void set_baseline(CaseGroup& group) const {
    const auto& wanted = solutions_.front()->about.baseline;
    const auto found = std::ranges::find_if(
        group, [&](const PlannedCase& each) { return each.about.id_with("") == wanted; });
    if (found == group.end()) return;
    for (PlannedCase& each : group) each.about.baseline = found->about.id;
  }

  std::vector<bool> run_passes(CaseGroup& group, const FinalsSchedule& schedule) {
    std::vector<const PlannedCase*> running;
    for (const PlannedCase& each : group) running.push_back(&each);
    const CaseGroup planned =
        group;  // Solutions of several entries may meet, each with its settings.
    std::vector<Settings> settings(group.size());
    std::vector<Duration> passes;
    while (!running.empty() && schedule.has_another(passes)) {
      const auto started = Clock::now();
      if (passes.size() >= schedule.rounds) supervisor_.progress().expect_rounds(running.size());
      for (size_t each = 0; each < group.size(); ++each) {
        settings[each] =
            for_finals(*planned[each].settings, schedule, group.size(), passes.empty());
        group[each].settings = &settings[each];
      }
      supervisor_.run_pass(running, passes.size());
      passes.push_back(Clock::now() - started);
    }
    std::vector<bool> went_well;
    for (const PlannedCase& each : group)
      went_well.push_back(std::ranges::count(running, &each) > 0);
    return went_well;
  }

  std::vector<const PlannedCase*> planned_;
  std::vector<const PlannedCase*> solutions_;  ///< Those that are searched.
  TuningSession& session_;
  const TuneOptions& options_ = session_.options;
  Supervisor& supervisor_ = session_.supervisor;
  bool has_energy_ = false;
};

}  // namespace

std::vector<TuningProblem> problems_on_devices(const Plan& plan, TuningSession& session) {
  std::map<std::string, std::vector<const PlannedCase*>> solutions;
  std::vector<TuningProblem> problems;
  for (const PlannedCase* each : cases_in(plan)) {
    auto& known = solutions[each->about.contest()];
    if (known.empty()) problems.push_back({each->about, nullptr});
    known.push_back(each);
  }
  for (TuningProblem& problem : problems)
    problem.evaluator =
        std::make_unique<DeviceEvaluator>(solutions[problem.about.contest()], session);
  return problems;
}

}  // namespace assay::host
