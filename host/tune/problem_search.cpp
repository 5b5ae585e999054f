#include "host/tune/problem_search.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>
#include <tuple>

#include "host/plan/grid.hpp"
#include "host/results/problem_distance.hpp"
#include "host/run/interrupt.hpp"

namespace assay::host {
namespace {

constexpr size_t most_seeds = 3;
constexpr double finals_margin = 1.5;  // Their rounds take longer than those of the screening.

constexpr const char* search_limit_hint =
    " that meets the constraints, but could not look at all of them; add constraints that each "
    "name only a few knobs";

Duration scaled(Duration time, double factor) {
  return std::chrono::duration_cast<Duration>(time * factor);
}

}  // namespace

/// Runs the search's clock for as long as it lives.
class ProblemSearch::RunningClock {
 public:
  explicit RunningClock(ProblemSearch& search) : search_(search) {
    search.running_since_ = Clock::now();
  }
  RunningClock(const RunningClock&) = delete;
  RunningClock& operator=(const RunningClock&) = delete;
  ~RunningClock() {
    search_.spent_ = search_.elapsed();
    search_.running_since_.reset();
  }

 private:
  ProblemSearch& search_;
};

ProblemSearch::ProblemSearch(const TuneOptions& options, Evaluator& evaluator,
                             const std::vector<TuningRecord>& known)
    : options_(options), evaluator_(evaluator) {
  const RunningClock running(*this);
  solutions_ = evaluator.open();
  for (SolutionSpace& solution : solutions_) {
    solution.scope.has_time = [this] {
      check_interrupt();
      return has_budget() && (!options_.budget.time || elapsed() < *options_.budget.time);
    };
    Search& search = screening_.add(
        Search(solution.space, solution.allows, options.order, solution.seed, solution.scope));
    if (options.order == SearchOrder::guided) seed(search, solution, known);
  }
}

void ProblemSearch::seed(Search& search, const SolutionSpace& solution,
                         const std::vector<TuningRecord>& known) {
  const Case& about = solution.about;
  std::vector<std::tuple<ProblemDistance, bool, size_t>> nearest;
  for (size_t place = 0; place < known.size(); ++place) {
    const TuningRecord& record = known[place];
    if (record.solution != about.solution || record.knobs.map().empty()) continue;
    nearest.emplace_back(
        distance_between(record.problem, record.params, about.problem, about.params),
        record.model != solution.model || record.settings != about.settings, place);
  }
  std::ranges::sort(nearest);
  size_t taken = 0;
  for (const auto& [distance, is_elsewhere, place] : nearest) {
    const TuningRecord& record = known[place];
    if (!search.start_with(record.knobs)) continue;
    add_once(seeds_,
             record.problem + (record.model == solution.model ? "" : " on " + record.model));
    if (++taken == most_seeds) return;
  }
}

Duration ProblemSearch::elapsed() const {
  return spent_ + (running_since_ ? Clock::now() - *running_since_ : Duration{});
}

size_t ProblemSearch::place_of(const std::string& solution) const {
  const auto found = std::ranges::find(
      solutions_, solution, [](const SolutionSpace& each) { return each.about.solution; });
  return static_cast<size_t>(found - solutions_.begin());
}

std::optional<size_t> ProblemSearch::find(size_t solution, const Value& knobs) const {
  const auto found = places_.find({solution, bracketed(knobs)});
  return found != places_.end() ? std::optional(found->second) : std::nullopt;
}

void ProblemSearch::recall(const RecordedCase& recorded) {
  const size_t solution = place_of(recorded.about.solution);
  if (solution == solutions_.size() || recorded.about.stage == Stage::none) return;
  const Round& last = recorded.rounds.back();
  const KnobSpace& space = solutions_[solution].space;
  const auto point = point_in(space, last.knobs);
  const Value knobs = point ? space.at(*point) : last.knobs;
  if (recorded.about.stage == Stage::screened) {
    if (last.status != Status::timeout) spent_ += last.took;
    return note({solution, knobs}, last);
  }
  // Finals that were cut short start again, as their rounds must alternate. A fault stays one.
  const auto place = find(solution, knobs);
  if (!place) return;
  screened_[*place].is_required = true;
  if (last.status != Status::ok) screened_[*place].cost = INFINITY;
  was_in_finals_ = was_in_finals_ || last.status == Status::ok;
}

Finals ProblemSearch::finals_within(std::optional<Duration> available) const {
  if (available) available = scaled(*available, 1 / finals_margin);
  return choose_finals(screened_, solutions_.front().about.rounds, available,
                       evaluator_.start_up());
}

/// Under a time budget, one more candidate and the finals must fit. The finals get up to a third.
bool ProblemSearch::has_budget(double share) const {
  const Budget& budget = options_.budget;
  if (screened_.empty()) return true;
  if (was_in_finals_) return false;
  const auto tried = static_cast<double>(screened_.size());
  if (budget.candidates) return tried < share * static_cast<double>(*budget.candidates);
  if (!budget.time) return true;
  const Duration third = *budget.time / 3;
  const Duration least = finals_within(third).least_time;
  const Duration finals = std::max(least, std::min(scaled(least, finals_margin), third));
  return scaled(elapsed(), 1 + 1 / (tried + 1)) < scaled(*budget.time - finals, share);
}

uint64_t ProblemSearch::tries_left() const {
  const Budget& budget = options_.budget;
  const auto tried = static_cast<double>(screened_.size());
  double total =
      std::min(screening_.size(), static_cast<double>(budget.candidates.value_or(max_cases)));
  if (budget.time && tried > 0)
    total = std::min(total, tried * to_ns(*budget.time) / to_ns(elapsed()));
  return static_cast<uint64_t>(std::max(total - tried, 1.0));
}

void ProblemSearch::screen(double share) {
  const RunningClock running(*this);
  const double most = share * static_cast<double>(options_.budget.candidates.value_or(UINT64_MAX));
  std::deque<Candidate> queue;
  while (has_budget(share)) {
    while (!is_exhausted_ && queue.size() <= evaluator_.lookahead() &&
           static_cast<double>(screened_.size() + queue.size()) < most) {
      const std::optional<Candidate> candidate = screening_.next();
      is_exhausted_ = !candidate;
      if (candidate && !queue.empty()) evaluator_.prepare(*candidate);
      if (candidate) queue.push_back(*candidate);
    }
    if (queue.empty()) break;
    screen_one(queue.front());
    queue.pop_front();
  }
  if (!queue.empty()) is_exhausted_ = false;
}

void ProblemSearch::screen_one(const Candidate& candidate) {
  const Round round = evaluator_.screen(
      candidate, screening_.solutions()[candidate.solution].least_cost, tries_left());
  if (round.status == Status::timeout) spent_ -= round.took;  // One hang would use up most budgets.
  note(candidate, round);
}

void ProblemSearch::note(const Candidate& candidate, const Round& round) {
  const double cost = cost_of(round, options_.objective);
  screening_.tell(candidate, cost);
  Duration& checked_took = checked_took_[candidate.solution];
  if (round.status == Status::ok) checked_took = round.took;
  places_[{candidate.solution, bracketed(candidate.knobs)}] = screened_.size();
  // The verifier repeats a finalist 256 times in a row, if that is quick enough.
  const Duration repeats = from_ns(std::min(256 * cost_of(round, Objective::time), 240e6));
  screened_.push_back({candidate.solution, cost, checked_took, false, repeats});
  knobs_.push_back(candidate.knobs);
}

SearchRecord ProblemSearch::finish() {
  const RunningClock running(*this);
  explain_untried();
  hold_finals();
  return {.id = "",
          .candidates = screening_.size(),
          .tried = screened_.size(),
          .took = elapsed(),
          .budget = options_.budget.written,
          .search = name_of(options_.order),
          .seeds = seeds_};
}

void ProblemSearch::explain_untried() {
  for (size_t place = 0; place < solutions_.size(); ++place) {
    const Screening::Solution& solution = screening_.solutions()[place];
    const bool gave_up = solution.search.gave_up();
    if (solution.tried > 0) {
      if (!gave_up) continue;
      log(LogLevel::terse, solutions_[place].about.id +
                               ": warning: the search found no further setting" +
                               search_limit_hint);
    } else if (gave_up) {
      evaluator_.skip(place, std::string("the search found no setting") + search_limit_hint);
    } else {
      evaluator_.skip(place, solution.is_exhausted && solution.turns == 0
                                 ? no_knobs_allowed
                                 : "the budget ended before its turn");
    }
  }
}

/// Again, as long as faults among the finalists leave a solution to candidates that were only
/// screened.
void ProblemSearch::hold_finals() {
  while (!screened_.empty()) {
    std::optional<Duration> left;
    if (options_.budget.time) left = *options_.budget.time - elapsed();
    Finals finals = finals_within(left);
    if (!evaluator_.is_noisy()) {
      std::erase_if(finals.finalists, [&](size_t each) {
        const Screened& candidate = screened_[each];
        return !candidate.is_required &&
               candidate.cost > screening_.solutions()[candidate.solution].least_cost;
      });
    }
    if (finals.finalists.empty()) return;
    std::vector<Candidate> finalists;
    finalists.reserve(finals.finalists.size());
    for (const size_t each : finals.finalists)
      finalists.push_back({screened_[each].solution, knobs_[each]});
    const std::vector<bool> went_well =
        evaluator_.hold_finals(finalists, {finals.rounds, left, !is_exhausted_});

    std::set<size_t> confirmed;
    for (size_t place = 0; place < finalists.size(); ++place) {
      Screened& finalist = screened_[finals.finalists[place]];
      finalist.is_required = true;
      if (went_well[place]) {
        confirmed.insert(finalist.solution);
      } else {
        finalist.cost = INFINITY;
      }
    }
    const auto is_settled = [&](const Screened& each) {
      return !std::isfinite(each.cost) || confirmed.contains(each.solution);
    };
    if (std::ranges::all_of(screened_, is_settled)) return;
  }
}

std::vector<TuningRecord> ProblemSearch::leaders() const {
  std::vector<TuningRecord> records;
  std::set<size_t> solutions;
  for (const size_t each : choose_finals(screened_, 1, {}).finalists) {
    if (!solutions.insert(screened_[each].solution).second) continue;
    const SolutionSpace& solution = solutions_[screened_[each].solution];
    const Case& about = solution.about;
    records.push_back({about.problem, about.backend, solution.model, about.settings, about.solution,
                       knobs_[each]});
    records.back().params = about.params;
  }
  return records;
}

bool ProblemSearch::allows(const std::string& solution, const Value& knobs) const {
  const size_t place = place_of(solution);
  return place < solutions_.size() && screening_.solutions()[place].search.allows(knobs);
}

bool ProblemSearch::has_tried(const std::string& solution, const Value& knobs) const {
  return find(place_of(solution), knobs).has_value();
}

std::vector<Value> ProblemSearch::tried_of(const std::string& solution) const {
  const size_t place = place_of(solution);
  std::vector<Value> tried;
  for (size_t each = 0; each < screened_.size(); ++each) {
    if (screened_[each].solution == place) tried.push_back(knobs_[each]);
  }
  return tried;
}

double ProblemSearch::cost_for(const std::string& solution, const Value& knobs) {
  const RunningClock running(*this);
  const size_t place = place_of(solution);
  if (!find(place, knobs)) screen_one({place, knobs});
  return screened_[find(place, knobs).value()].cost;
}

void ProblemSearch::make_finalist(const std::string& solution, const Value& knobs) {
  screened_[find(place_of(solution), knobs).value()].is_required = true;
}

}  // namespace assay::host
