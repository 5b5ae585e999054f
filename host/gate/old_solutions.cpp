#include "host/gate/old_solutions.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "host/plan/grid.hpp"
#include "host/suite/quantity.hpp"
#include "host/suite/total_reader.hpp"

namespace assay::host {
namespace {

using Choices = std::vector<const SolutionChoice*>;
using Parameters = std::map<std::string, std::string>;

/// So that 1Ki is 1024.
std::string canonical(const std::string& value) {
  try {
    return spell(parse_integer(value, Counting::bytes));
  } catch (const Invalid&) {
    return lower(trim(value));
  }
}

bool is_called(const SolutionChoice& choice, const std::string& name) {
  return lower(choice.name.text) == lower(name);
}

class Entry {
 public:
  explicit Entry(const Benchmark& benchmark) : benchmark_(&benchmark) {
    for (const Grid& grid : benchmark.params) {
      auto& values = grids_.emplace_back();
      for (const Axis& axis : grid) {
        for (const LocatedText& value : axis.values)
          values[axis.name.text].insert(canonical(value.text));
      }
    }
  }

  const Benchmark& benchmark() const { return *benchmark_; }

  bool lists(const std::string& name) const {
    return std::ranges::any_of(benchmark_->solutions,
                               [&](const SolutionChoice& each) { return is_called(each, name); });
  }

  /// How many parameters set the problem apart from the nearest of this entry's.
  size_t distance_to(const Parameters& problem) const {
    size_t least = SIZE_MAX;
    for (const auto& values : grids_) {
      size_t distance = std::max(values.size(), problem.size());
      for (const auto& [name, value] : problem) {
        const auto axis = values.find(name);
        if (axis != values.end() && axis->second.contains(value)) --distance;
      }
      least = std::min(least, distance);
    }
    return least;
  }

  bool shares_solutions_with(const Entry& other) const {
    if (benchmark_->solutions.empty()) return other.benchmark_->solutions.empty();
    return std::ranges::any_of(benchmark_->solutions, [&](const SolutionChoice& each) {
      return other.lists(each.name.text);
    });
  }

  /// By the settings that are part of a case's id.
  bool runs_like(const Entry& other) const {
    const Settings& ours = benchmark_->settings;
    const Settings& theirs = other.benchmark_->settings;
    return std::ranges::equal(ours.backends, theirs.backends, {}, &LocatedText::text,
                              &LocatedText::text) &&
           ours.devices == theirs.devices && ours.threads == theirs.threads &&
           ours.method.cache == theirs.method.cache;
  }

 private:
  const Benchmark* benchmark_;
  std::vector<std::map<std::string, std::set<std::string>>> grids_;
};

/// The entries of one workload in the two suites, each in the order of its suite.
struct Entries {
  std::vector<Entry> before;
  std::vector<Entry> after;

  /// The old entries, with the one most like the new entry at `place` first.
  std::vector<const Entry*> by_likeness(size_t place, const Parameters& problem) const {
    const Entry& entry = after[place];
    std::multimap<std::tuple<bool, bool, bool, size_t, size_t>, const Entry*> ranked;
    for (size_t other = 0; other < before.size(); ++other) {
      const Entry& each = before[other];
      const size_t distance = each.distance_to(problem);
      ranked.emplace(
          std::tuple(distance > 0, !each.shares_solutions_with(entry), !each.runs_like(entry),
                     distance, std::max(place, other) - std::min(place, other)),
          &each);
    }
    std::vector<const Entry*> entries;
    entries.reserve(ranked.size());
    for (const auto& [rank, each] : ranked) entries.push_back(each);
    return entries;
  }

  /// No choice in it stands for every solution, as in a suite. Nothing if the old side has none.
  std::optional<Choices> solutions_for(size_t place, const Parameters& problem) const {
    const Entry& entry = after[place];
    const std::vector<const Entry*> ranked = by_likeness(place, problem);
    const Entry& nearest = *ranked.front();
    const auto has_problem = [&](const Entry& each) { return each.distance_to(problem) == 0; };
    const bool is_only_entry = std::ranges::count_if(after, has_problem) == 1;
    if (nearest.benchmark().solutions.empty() &&
        (is_only_entry || entry.benchmark().solutions.empty()))
      return Choices{};

    Choices choices;
    for (const SolutionChoice& choice : nearest.benchmark().solutions) {
      // One that has moved to another entry runs there. One that is gone runs here, to be missed.
      const auto takes_it = [&](const Entry& each) {
        return each.lists(choice.name.text) && has_problem(each);
      };
      if (entry.lists(choice.name.text) || std::ranges::none_of(after, takes_it))
        choices.push_back(&choice);
    }
    Words names;
    for (const SolutionChoice& wanted : entry.benchmark().solutions) {
      const std::string& name = wanted.name.text;
      if (nearest.lists(name) || !add_once(names, lower(name))) continue;
      const auto source =
          std::ranges::find_if(ranked, [&](const Entry* each) { return each->lists(name); });
      if (source == ranked.end()) continue;
      for (const SolutionChoice& choice : (*source)->benchmark().solutions) {
        if (is_called(choice, name)) choices.push_back(&choice);
      }
    }
    return choices.empty() ? std::nullopt : std::optional(choices);
  }

  /// The new entry at `place`, as one for each list of old solutions that its problems have.
  void add_old_entries(size_t place, std::vector<Benchmark>& to) const {
    const Benchmark& benchmark = after[place].benchmark();
    std::vector<std::pair<std::optional<Choices>, std::vector<Grid>>> groups;
    for (const Grid& grid : benchmark.params) {
      for (uint64_t index = 0; index < combinations_in(grid); ++index) {
        const Combination combination(grid, index);
        Parameters problem;
        Grid alone;
        for (const auto& [name, value] : combination.field_texts()) {
          const Position& at = combination.position_of(name, benchmark.workload.at);
          problem[name] = canonical(value);
          alone.push_back({{name, at}, {{value, at}}});
        }
        const auto choices = solutions_for(place, problem);
        if (groups.empty() || groups.back().first != choices) groups.emplace_back().first = choices;
        groups.back().second.push_back(std::move(alone));
      }
    }
    for (auto& [choices, grids] : groups) {
      if (!choices) continue;
      Benchmark& old = to.emplace_back(benchmark);
      if (groups.size() > 1) old.params = std::move(grids);
      old.solutions.clear();
      for (const SolutionChoice* choice : *choices) old.solutions.push_back(*choice);
      // It may name a solution that only the new side has, and the gate shows no speed-ups.
      old.baseline.reset();
      old.expect.clear();
    }
  }
};

}  // namespace

Suite with_solutions_of(const Suite& before, Suite after) {
  std::map<std::string, Entries> by_workload;
  for (const Benchmark& each : before.benchmarks)
    by_workload[lower(each.workload.text)].before.emplace_back(each);
  for (const Benchmark& each : after.benchmarks)
    by_workload[lower(each.workload.text)].after.emplace_back(each);

  std::vector<Benchmark> benchmarks;
  std::map<std::string, size_t> places;
  for (const Benchmark& each : after.benchmarks) {
    const std::string workload = lower(each.workload.text);
    const Entries& entries = by_workload[workload];
    if (!entries.before.empty()) entries.add_old_entries(places[workload]++, benchmarks);
  }
  after.benchmarks = std::move(benchmarks);
  drop_totals(after);
  return after;
}

}  // namespace assay::host
