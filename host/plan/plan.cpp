#include "host/plan/plan.hpp"

#include <algorithm>
#include <unordered_map>

#include "host/plan/baseline.hpp"
#include "host/plan/lineup.hpp"
#include "host/plan/problems.hpp"
#include "host/plan/spelling.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

/// A benchmark with its names looked up.
struct Entry {
  const Benchmark& benchmark;
  const WorkloadOffer& workload;
  std::vector<Target> targets;
  std::vector<std::vector<Entrant>> entrants{};
  std::optional<Baseline> baseline{};
};

/// A device that takes no threads has one case, however many counts the suite lists. One that is
/// only imagined, to check a suite, may take them.
std::vector<std::optional<uint64_t>> thread_counts(const Settings& settings, const Target& target) {
  const bool takes_threads =
      target.facts != nullptr ? target.facts->has("threads") : !target.absence;
  return takes_threads ? settings.threads : std::vector<std::optional<uint64_t>>(1);
}

uint64_t count_cases(const Entry& entry) {
  uint64_t each = 0;
  for (size_t index = 0; index < entry.targets.size(); ++index) {
    each += thread_counts(entry.benchmark.settings, entry.targets[index]).size() *
            entry.entrants[index].size();
  }
  uint64_t combinations = 0;
  for (const Grid& grid : entry.benchmark.params) combinations += combinations_in(grid);
  return std::min(each, most_cases + 1) * std::min(combinations, most_cases + 1);
}

PlannedCase make_case(const Entry& entry, const PlannedProblem& problem, const Target& target,
                      std::optional<uint64_t> threads, const Entrant& entrant) {
  const Settings& settings = entry.benchmark.settings;
  Words set;
  if (threads) set.push_back("threads=" + std::to_string(*threads));
  if (settings.method.cache) set.push_back("cache=" + name_of(*settings.method.cache));

  Case about;
  about.problem = problem.name;
  about.workload = entry.workload.name;
  about.params = problem.params;
  about.backend = target.backend;
  about.device = target.device;
  about.solution = entrant.name;
  about.settings = join(set, ",");
  about.id = problem.name + "/" + about.device_id() + "/" + entrant.name +
             bracketed(entrant.knobs) + (set.empty() ? "" : "@" + about.settings);
  about.is_named = entrant.is_named;
  about.rounds = settings.rounds;
  about.rank_by = settings.rank_by;
  for (const auto& written : entry.benchmark.expect) about.expect.push_back(written.expectation);
  return {.about = std::move(about),
          .knobs = entrant.knobs,
          .settings = &settings,
          .verdict = entrant.verdict ? entrant.verdict : problem.verdict,
          .backend = target.offer,
          .workload = &entry.workload,
          .solution = entrant.offer,
          .facts = target.facts,
          .threads = threads};
}

class Planner {
 public:
  Planner(const Inventory& inventory, Diagnostics& diagnostics)
      : inventory_(inventory), diagnostics_(diagnostics), poser_(inventory, diagnostics) {}

  std::optional<Entry> look_up(const Benchmark& benchmark) {
    const WorkloadOffer* workload = find_workload(benchmark.workload, inventory_, diagnostics_);
    auto targets = choose_targets(benchmark.settings, inventory_, diagnostics_);
    if (workload == nullptr || !check_names(benchmark, *workload, inventory_, diagnostics_)) {
      return std::nullopt;
    }
    Entry entry{benchmark, *workload, std::move(targets)};
    entry.entrants = line_up(benchmark, *workload, entry.targets, inventory_, diagnostics_);
    entry.baseline = read_baseline(benchmark, *workload, inventory_, diagnostics_);
    expected_cases_ += count_cases(entry);
    if (expected_cases_ > most_cases) {
      throw InputError(
          benchmark.workload.at,
          "with this entry the suite has more than 1,000,000 cases; shorten its lists");
    }
    return entry;
  }

  Heat make_heat(const Entry& entry, const Combination& combination) {
    const Position& at = entry.benchmark.workload.at;
    Heat heat;
    for (size_t index = 0; index < entry.targets.size(); ++index) {
      const Target& target = entry.targets[index];
      for (const PlannedProblem& problem : poser_.pose(entry.workload, combination, target, at)) {
        for (const auto threads : thread_counts(entry.benchmark.settings, target)) {
          for (const Entrant& entrant : entry.entrants[index]) {
            PlannedCase planned = make_case(entry, problem, target, threads, entrant);
            const bool is_whole = problem.is_known && entrant.offer != nullptr && !target.absence;
            if (claim_id(planned.about.id, is_whole, at)) heat.push_back(std::move(planned));
          }
        }
      }
    }
    if (entry.baseline) set_baselines(heat, *entry.baseline);
    return heat;
  }

 private:
  /// Whether the id is new. If it is not, and has no unknown part, that is an error.
  bool claim_id(const std::string& id, bool is_whole, const Position& at) {
    const auto [first, is_new] = ids_.emplace(id, is_whole ? &at : nullptr);
    if (!is_new && is_whole && first->second != nullptr) {
      const std::string other =
          first->second == &at ? "this entry" : "the entry at " + first->second->text();
      diagnostics_.error(at, "two cases have the id " + id + ", as " + other +
                                 " has it already; remove one, or change its parameters");
    }
    return is_new;
  }

  const Inventory& inventory_;
  Diagnostics& diagnostics_;
  ProblemPoser poser_;
  uint64_t expected_cases_ = 0;
  std::unordered_map<std::string, const Position*> ids_;
};

void keep_selected(Plan& plan, const Selection& selection, const Inventory& inventory,
                   Diagnostics& diagnostics) {
  Words solutions;
  for (const std::string& name : selection.solutions) {
    diagnostics.attempt(Position::of("--solution"),
                        [&] { solutions.push_back(solution_called(name, nullptr, inventory)); });
  }
  const auto is_left_out = [&](const PlannedCase& each) {
    // A device that is missing or broken is so for every solution.
    const bool stands_for_all = each.about.solution == unknown_part && each.facts == nullptr;
    const auto matches = [&](const std::string& glob) { return matches_glob(glob, each.about.id); };
    const Words& filters = selection.filters;
    return (!solutions.empty() && !contains(solutions, each.about.solution) && !stands_for_all) ||
           (!filters.empty() && std::none_of(filters.begin(), filters.end(), matches));
  };
  uint64_t index = 0;
  for (Heat& heat : plan) {
    std::erase_if(heat, is_left_out);
    for (PlannedCase& each : heat) each.about.index = index++;
  }
  std::erase_if(plan, [](const Heat& heat) { return heat.empty(); });
}

}  // namespace

Plan make_plan(const Suite& suite, const Selection& selection, const Inventory& inventory,
               Diagnostics& diagnostics) {
  Planner planner(inventory, diagnostics);
  std::vector<Entry> entries;  // All are counted before any is expanded.
  for (const Benchmark& benchmark : suite.benchmarks) {
    if (auto entry = planner.look_up(benchmark)) entries.push_back(std::move(*entry));
  }
  Plan plan;
  for (const Entry& entry : entries) {
    for (const Grid& grid : entry.benchmark.params) {
      for (uint64_t index = 0; index < combinations_in(grid); ++index) {
        plan.push_back(planner.make_heat(entry, Combination(grid, index)));
      }
    }
  }
  keep_selected(plan, selection, inventory, diagnostics);
  return plan;
}

uint64_t count_cases(const Plan& plan) {
  uint64_t count = 0;
  for (const Heat& heat : plan) count += heat.size();
  return count;
}

}  // namespace assay::host
