#include "host/tune/replay_evaluator.hpp"

#include <algorithm>
#include <map>

#include "host/measure/statistics.hpp"
#include "host/plan/grid.hpp"
#include "host/report/imported_run.hpp"

namespace assay::host {
namespace {

/// A recorded solution, with its settings as points.
struct IndexedSolution {
  explicit IndexedSolution(const RecordedSolution& its_record) : recorded(its_record) {
    for (const RecordedSetting& setting : recorded.settings) {
      for (const auto& [name, value] : setting.knobs.map()) {
        if (std::ranges::count(space.knobs, name, &Knob::name) == 0)
          space.knobs.push_back({name, {}});
      }
    }
    for (const RecordedSetting& setting : recorded.settings) {
      Point point;
      for (Knob& knob : space.knobs) {
        const Value& value = setting.knobs[knob.name];
        const auto found = std::ranges::find(knob.values, value);
        point.push_back(static_cast<uint32_t>(found - knob.values.begin()));
        if (found == knob.values.end()) knob.values.push_back(value);
      }
      settings.emplace(std::move(point), &setting);
    }
  }

  const RecordedSetting& at(const Value& knobs) const {
    return *settings.at(point_in(space, knobs).value());
  }

  const RecordedSolution& recorded;
  KnobSpace space;
  std::map<Point, const RecordedSetting*> settings;
};

class ReplayEvaluator : public Evaluator {
 public:
  ReplayEvaluator(std::string model, ReplaySession& session)
      : model_(std::move(model)), session_(session) {}

  void add(const RecordedSolution& solution) { solutions_.emplace_back(solution); }

  std::vector<SolutionSpace> open() override {
    std::vector<SolutionSpace> spaces;
    for (const IndexedSolution& each : solutions_) {
      SearchScope scope;
      std::vector<Point>& points = scope.settings.emplace();
      for (const auto& [point, setting] : each.settings) points.push_back(point);
      spaces.push_back({each.recorded.about, model_, each.space, nullptr, std::move(scope),
                        derive_seed(session_.seed, session_.next_index + spaces.size())});
    }
    return spaces;
  }

  Round screen(const Candidate& candidate, double /*least_cost*/,
               uint64_t /*tries_left*/) override {
    const RecordedSetting& setting = solutions_[candidate.solution].at(candidate.knobs);
    Round round = round_of(candidate, setting);
    if (round.status == Status::ok) round.samples_ns = {median(setting.times_ns)};
    session_.record(case_of(candidate, Stage::screened), round);
    return round;
  }

  void skip(size_t solution, const std::string& reason) override {
    session_.record(case_of({solution, {}}, Stage::none), round_ending(Status::skipped, reason));
  }

  bool is_noisy() const override { return false; }

  /// A finalist gets the rounds that were recorded, as there are no others to be had.
  std::vector<bool> hold_finals(const std::vector<Candidate>& finalists,
                                const FinalsSchedule& /*schedule*/) override {
    for (const Candidate& finalist : finalists) {
      const RecordedSetting& setting = solutions_[finalist.solution].at(finalist.knobs);
      Case about = case_of(finalist, Stage::finalist);
      about.rounds = setting.times_ns.size();
      Round round = round_of(finalist, setting);
      for (const double time_ns : setting.times_ns) {
        round.samples_ns = {time_ns};
        session_.record(about, round);
      }
    }
    std::vector<bool> went_well(finalists.size(), true);
    return went_well;
  }

 private:
  Case case_of(const Candidate& candidate, Stage stage) {
    Case about = solutions_[candidate.solution].recorded.about;
    about.index = session_.next_index++;
    about.id = about.id_with(bracketed(candidate.knobs));
    about.stage = stage;
    about.rounds = 1;
    about.objective = session_.objective;
    about.baseline.reset();
    return about;
  }

  /// Without its samples.
  Round round_of(const Candidate& candidate, const RecordedSetting& setting) const {
    Round round;
    round.status = setting.status;
    round.message = setting.message;
    round.knobs = candidate.knobs;
    round.work = solutions_[candidate.solution].recorded.work;
    round.converged = true;
    if (setting.joules) round.metrics.set("joules_per_op", *setting.joules);
    if (session_.objective == Objective::energy && round.status == Status::ok && !setting.joules)
      fail(round, "the recording has no energy for it");
    return round;
  }

  std::string model_;
  ReplaySession& session_;
  std::vector<IndexedSolution> solutions_;
};

}  // namespace

std::vector<TuningProblem> problems_in_recording(const RecordedSpace& space,
                                                 ReplaySession& session) {
  std::vector<TuningProblem> problems;
  std::map<std::string, ReplayEvaluator*> evaluators;
  for (const RecordedSolution& solution : space.solutions) {
    ReplayEvaluator*& evaluator = evaluators[solution.about.contest()];
    if (evaluator == nullptr) {
      const auto device =
          std::ranges::find(space.devices, solution.about.device_id(), &RunDevice::id);
      auto made = std::make_unique<ReplayEvaluator>(
          device != space.devices.end() ? device->name() : "", session);
      evaluator = made.get();
      problems.push_back({solution.about, std::move(made)});
    }
    evaluator->add(solution);
  }
  return problems;
}

}  // namespace assay::host
