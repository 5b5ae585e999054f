#include "host/tune/tuner.hpp"

#include <algorithm>
#include <deque>

#include <assay/text.hpp>

#include "host/measure/rounds.hpp"
#include "host/measure/statistics.hpp"
#include "host/run/interrupt.hpp"
#include "host/tune/finals.hpp"

namespace assay::host {
namespace {

constexpr double close_behind = 1.1;
constexpr const char* hard_to_search =
    " that meets the constraints, but could not look at all of them; add constraints that each "
    "name only a few knobs";

/// The suite's values for the knobs that it names, and the plugin's for the others.
KnobSpace space_of(const KnobSpace& written, const Value& offered) {
  KnobSpace space = written;
  for (const auto& [name, values] : offered.map()) {
    if (find_named(written.knobs, name) == nullptr) space.knobs.push_back({name, values.list()});
  }
  return space;
}

bool has_too_many_to_try(const KnobSpace& space, const PlannedCase& solution) {
  return space.size() > most_cases &&
         !list_settings(space, solution.about.params, solution.facts, most_cases);
}

/// One problem on one device.
class ProblemSearch {
 public:
  ProblemSearch(const TuneOptions& options, Supervisor& supervisor, uint64_t& next_index)
      : options_(options), supervisor_(supervisor), next_index_(next_index) {}

  void enter(const PlannedCase& solution) {
    if (solution.verdict) return record_unsearched(solution, round_for(*solution.verdict, {}));
    const auto offered = supervisor_.pool().knobs_offered(solution);
    if (const auto* refusal = std::get_if<Round>(&offered))
      return record_unsearched(solution, *refusal);
    KnobSpace space = space_of(*solution.space, std::get<Value>(offered));
    if (!options_.budget.candidates && !options_.budget.time &&
        has_too_many_to_try(space, solution)) {
      return record_unsearched(
          solution,
          round_for({Status::failed, "its knobs have " + number_text(space.size()) +
                                         " settings, too many to try them all; give a --budget"},
                    {}));
    }
    const auto allows = [&solution, has_warned = false](const Value& setting) mutable {
      try {
        return solution.space->allows(setting, solution.about.params, solution.facts);
      } catch (const InputError& fault) {  // Hours of search must not end for it.
        if (!std::exchange(has_warned, true))
          log(LogLevel::terse, std::string(fault.what()) + "; such settings are left out");
        return false;
      }
    };
    const uint64_t seed = derive_seed(solution.settings->seed, solution.about.index);
    const auto has_time = [this] {
      check_interrupt();
      return has_budget() && (!options_.budget.time || elapsed() < *options_.budget.time);
    };
    searches_.push_back({&solution, Search(std::move(space), allows, options_.order, seed,
                                           {solution.about.params, solution.facts, has_time})});
  }

  /// A case of this problem that an earlier run measured.
  void recall(const RecordedCase& recorded) {
    const auto searched =
        std::ranges::find(searches_, recorded.about.solution,
                          [](const SolutionSearch& each) { return each.solution->about.solution; });
    if (searched == searches_.end() || recorded.about.stage == Stage::none) return;
    const Round& last = recorded.rounds.back();
    if (recorded.about.stage == Stage::screened) {
      if (last.status != Status::timeout) started_ -= last.took;
      return note(*searched, last.knobs, last);
    }
    // Finals that were cut short start again, as their rounds must alternate. A fault stays one.
    const auto place = static_cast<size_t>(std::ranges::find(knobs_, last.knobs) - knobs_.begin());
    for (size_t each = place; each < knobs_.size(); ++each) {
      if (knobs_[each] != last.knobs || &searches_[screened_[each].solution] != &*searched)
        continue;
      if (last.status != Status::ok) screened_[each].time_ns = INFINITY;
      if (last.status == Status::ok) former_finalists_.push_back(each);
    }
  }

  SearchRecord run(const std::string& id) {
    double candidates = 0;
    for (const SolutionSearch& searched : searches_) candidates += searched.search.size();
    while (former_finalists_.empty() && has_budget()) {
      SolutionSearch* searched = next_to_screen();
      if (searched == nullptr) break;
      show_progress(candidates);
      screen_next_of(*searched);
    }
    for (const SolutionSearch& searched : searches_) {
      const bool gave_up = searched.search.gave_up();
      if (searched.tried > 0) {
        if (gave_up)
          log(LogLevel::terse, searched.solution->about.id +
                                   ": warning: the search found no further setting" +
                                   hard_to_search);
        continue;
      }
      std::string reason = searched.is_done ? no_knobs_allowed : "the budget ended before its turn";
      if (gave_up) reason.assign("the search found no setting").append(hard_to_search);
      record_unsearched(*searched.solution, round_for({Status::skipped, reason}, {}));
    }
    run_finals_until_confirmed();
    return {id, candidates, screened_.size(), elapsed()};
  }

 private:
  struct SolutionSearch {
    const PlannedCase* solution;
    Search search;
    uint64_t tried = 0;
    double best_ns = INFINITY;
    Duration checked_took{};  ///< Its latest round that was checked, as those of the finals are.
    bool is_done = false;
  };

  Duration elapsed() const { return Clock::now() - started_; }

  PlannedCase case_of(PlannedCase planned, Stage stage) {
    planned.about.index = next_index_++;
    planned.about.stage = stage;
    planned.about.rounds = 1;
    planned.about.baseline.reset();
    planned.about.expect.clear();
    return planned;
  }

  void record_unsearched(const PlannedCase& solution, const Round& round) {
    supervisor_.record(case_of(solution, Stage::none), round);
  }

  uint64_t suite_rounds() const { return searches_.front().solution->about.rounds; }

  /// The finals get up to a third of a time budget.
  bool has_budget() const {
    const Budget& budget = options_.budget;
    if (budget.candidates && screened_.size() >= *budget.candidates) return false;
    if (!budget.time || screened_.empty()) return true;
    return elapsed() + choose_finals(screened_, suite_rounds(), *budget.time / 3).least_cost <
           *budget.time;
  }

  /// The one that has had the fewest turns; the leader's count half.
  SolutionSearch* next_to_screen() {
    const auto leader = std::ranges::min_element(searches_, {}, &SolutionSearch::best_ns);
    const auto turns = [&](const SolutionSearch& each) {
      return each.is_done ? UINT64_MAX : each.tried * (&each == &*leader ? 1 : 2);
    };
    const auto next = std::ranges::min_element(searches_, {}, turns);
    return next == searches_.end() || next->is_done ? nullptr : &*next;
  }

  void show_progress(double candidates) {
    const Budget& budget = options_.budget;
    const auto tried = static_cast<double>(screened_.size());
    double total =
        std::min(candidates, static_cast<double>(budget.candidates.value_or(most_cases)));
    if (budget.time && tried > 0)
      total = std::min(total, tried * to_ns(*budget.time) / to_ns(elapsed()));
    supervisor_.progress().expect_rounds(static_cast<uint64_t>(std::max(total - tried, 1.0)));
  }

  void screen_next_of(SolutionSearch& searched) {
    const auto knobs = searched.search.next();
    searched.is_done = !knobs;
    if (!knobs) return;
    Settings settings = *searched.solution->settings;
    settings.method = screening_method(settings.method, searched.best_ns);
    settings.counters.reset();
    PlannedCase candidate = case_of(*searched.solution, Stage::screened);
    candidate.settings = &settings;
    candidate.set_knobs(*knobs);
    const auto dropped = drop_if_behind(candidate, searched.best_ns);
    const Round round = dropped ? *dropped : supervisor_.run_round(candidate);
    if (round.status == Status::timeout)
      started_ += round.took;  // One hang would use up most budgets.
    note(searched, *knobs, round);
  }

  /// Checking a candidate often takes ten times as long as timing it, so a search against the clock
  /// checks only a new leader. Returns the round of any other, which has no time to show unless it
  /// reaches the finals.
  std::optional<Round> drop_if_behind(PlannedCase candidate, double best_ns) {
    Settings unchecked = *candidate.settings;
    if (!options_.budget.time || !unchecked.verify || !std::isfinite(best_ns)) return std::nullopt;
    unchecked.verify = false;
    unchecked.method.stop.hopeless_ns = close_behind * best_ns;
    candidate.settings = &unchecked;
    Round trial = supervisor_.pool().measure(candidate);
    if (trial.status == Status::ok) {
      if (median(trial.samples_ns) < best_ns) return std::nullopt;
      trial.status = Status::skipped;
      trial.message = "dropped unchecked, as it was behind the best so far";
    }
    supervisor_.record(candidate, trial);
    supervisor_.progress().finish_round();
    return trial;
  }

  void note(SolutionSearch& searched, const Value& knobs, const Round& round) {
    const bool has_time = !is_fault(round.status) && !round.samples_ns.empty();
    const double time_ns = has_time ? median(round.samples_ns) : INFINITY;
    searched.search.tell(knobs, time_ns);
    searched.best_ns = std::min(searched.best_ns, time_ns);
    ++searched.tried;
    if (round.status == Status::ok) searched.checked_took = round.took;
    screened_.push_back({static_cast<size_t>(&searched - searches_.data()), time_ns,
                         round.status == Status::skipped ? searched.checked_took : round.took});
    knobs_.push_back(knobs);
  }

  /// Again, as long as faults among the finalists leave a solution to candidates that were only
  /// screened.
  void run_finals_until_confirmed() {
    while (!screened_.empty()) {
      std::optional<Duration> left;
      if (options_.budget.time) left = *options_.budget.time - elapsed();
      Finals finals = choose_finals(screened_, suite_rounds(), left);
      for (const size_t each : former_finalists_) {
        if (has_a_time(each) && std::ranges::count(finals.finalists, each) == 0)
          finals.finalists.push_back(each);
      }
      if (finals.finalists.empty()) return;
      run_finals(finals, left);
      former_finalists_ = finals.finalists;
      const auto is_unconfirmed = [&](size_t each) {
        const auto stands_for_it = [&](size_t finalist) {
          return has_a_time(finalist) && screened_[finalist].solution == screened_[each].solution;
        };
        return std::ranges::none_of(former_finalists_, stands_for_it);
      };
      if (std::ranges::none_of(choose_finals(screened_, 1, {}).finalists, is_unconfirmed)) return;
    }
  }

  bool has_a_time(size_t candidate) const { return std::isfinite(screened_[candidate].time_ns); }

  /// A finalist that goes wrong loses its time.
  void run_finals(const Finals& finals, std::optional<Duration> left) {
    const uint64_t rounds = finals.rounds * finals.finalists.size();
    std::deque<Settings> settings;  // Solutions of several entries may meet, each with its own.
    CaseGroup group;
    for (const size_t each : finals.finalists) {
      PlannedCase& finalist = group.emplace_back(
          case_of(*searches_[screened_[each].solution].solution, Stage::finalist));
      Method& method = settings.emplace_back(*finalist.settings).method;
      if (std::exchange(settings.back().shares_rule, false))
        method.stop = share_of(method.stop, finals.rounds, 0);
      if (left) method = within(method, *left / static_cast<int64_t>(rounds));
      finalist.settings = &settings.back();
      finalist.about.rounds = finals.rounds;
      finalist.set_knobs(knobs_[each]);
    }
    set_baseline(group);
    supervisor_.progress().expect_rounds(rounds);
    const auto survivors = supervisor_.run({&group, 1});
    for (size_t place = 0; place < group.size(); ++place) {
      if (std::ranges::count(survivors, &group[place]) == 0)
        screened_[finals.finalists[place]].time_ns = INFINITY;
    }
  }

  /// The fastest in the screening stands for the baseline's solution.
  void set_baseline(CaseGroup& group) const {
    const auto& wanted = searches_.front().solution->about.baseline;
    const auto found = std::ranges::find_if(
        group, [&](const PlannedCase& each) { return each.about.id_with("") == wanted; });
    if (found == group.end()) return;
    for (PlannedCase& each : group) each.about.baseline = found->about.id;
  }

  const TuneOptions& options_;
  Supervisor& supervisor_;
  uint64_t& next_index_;
  Clock::time_point started_ = Clock::now();
  std::vector<SolutionSearch> searches_;
  std::vector<Screened> screened_;
  std::vector<Value> knobs_;  ///< Of each of those.
  std::vector<size_t> former_finalists_;
};

}  // namespace

Budget parse_budget(std::string_view text) {
  const std::string word = lower(trim(text));
  if (!word.ends_with('s') && !word.ends_with("min") && !word.ends_with('h')) {
    return {.candidates = CountFrom{1, most_cases}(text), .written = std::string(text)};
  }
  return {.time = parse_time_limit(text), .written = std::string(text)};
}

void tune_plan(const Plan& plan, const TuneOptions& options, const RecordedRun& earlier,
               Supervisor& supervisor, const std::function<void(const SearchRecord&)>& searched) {
  uint64_t next_index = earlier.cases.empty() ? 0 : earlier.cases.back().about.index + 1;
  std::map<std::string, std::vector<const PlannedCase*>> solutions;
  std::vector<std::string> problems;
  for (const PlannedCase* each : cases_in(plan)) {
    auto& known = solutions[each->about.contest()];
    if (known.empty()) problems.push_back(each->about.contest());
    known.push_back(each);
  }
  std::map<std::string, std::vector<const RecordedCase*>> recorded;
  for (const RecordedCase& each : earlier.cases) recorded[each.about.contest()].push_back(&each);
  for (const SearchRecord& finished : earlier.searches) solutions.erase(finished.id);

  for (const std::string& id : problems) {
    if (!solutions.contains(id)) continue;
    ProblemSearch search(options, supervisor, next_index);
    for (const PlannedCase* solution : solutions[id]) search.enter(*solution);
    for (const RecordedCase* each : recorded[id]) search.recall(*each);
    searched(search.run(id));
  }
}

}  // namespace assay::host
