#include "host/plan/plan.hpp"

#include <algorithm>
#include <unordered_map>

#include "host/plan/baseline.hpp"
#include "host/plan/knob_walk.hpp"
#include "host/plan/name_lookup.hpp"
#include "host/plan/own_parts.hpp"
#include "host/plan/problems.hpp"
#include "host/plan/rank_layout.hpp"
#include "host/plan/solution_selection.hpp"
#include "host/plan/totals.hpp"
#include "host/results/tunings.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

/// A benchmark with its names looked up.
struct Entry {
  const Benchmark& benchmark;
  const WorkloadOffer& workload;
  std::vector<Target> targets;
  std::vector<Target> chosen;  ///< With those that a collective's targets stand for.
  std::vector<std::vector<SelectedSolution>> solutions{};
  std::optional<Baseline> baseline{};
  std::optional<Words> tensors{};  ///< All that its problems have, once one is checked.
  Value last_checked{};            ///< Its parameters are mostly the same on the next device.
  ProblemOutline last_outline{};
};

/// A device that takes no threads has one case, however many counts the suite lists. When a suite
/// is only checked, without devices, each is assumed to take them.
std::vector<std::optional<uint64_t>> thread_counts(const Settings& settings, const Target& target) {
  const bool takes_threads =
      target.facts != nullptr ? target.facts->has("threads") : !target.absence;
  return takes_threads ? settings.threads : std::vector<std::optional<uint64_t>>(1);
}

/// Knobs count only where each of their settings is sure to be a case.
double count_cases(const Entry& entry, const Selection& selection) {
  double each = 0;
  for (size_t index = 0; index < entry.targets.size(); ++index) {
    const size_t threads = thread_counts(entry.benchmark.settings, entry.targets[index]).size();
    for (const SelectedSolution& solution : entry.solutions[index]) {
      const bool is_whole = selection.tuned == nullptr && solution.space->constraints.empty() &&
                            solution.space->size() <= selection.most_settings;
      each += static_cast<double>(threads) * (is_whole ? solution.space->size() : 1);
    }
  }
  uint64_t combinations = 0;
  for (const Grid& grid : entry.benchmark.params) combinations += combinations_in(grid);
  return each * static_cast<double>(combinations);
}

[[noreturn]] void refuse_as_too_large(const Benchmark& benchmark) {
  throw InputError(benchmark.workload.at,
                   "with this entry the suite has more than 1,000,000 cases; shorten its lists, or "
                   "search its knobs with `assay tune --budget`");
}

/// Of limits by model, the first that fit the device. One that none fit must not pass unjudged.
std::vector<Expectation> expectations_for(const Benchmark& benchmark, const Target& target) {
  std::vector<Expectation> chosen;
  if (benchmark.expect.empty()) return chosen;
  const std::string name = target.facts != nullptr ? Facts(*target.facts).name().value_or("") : "";
  const auto has = [&](const std::string& metric) {
    return std::ranges::count(chosen, metric, &Expectation::metric) > 0;
  };
  for (const auto& [expectation, at, model] : benchmark.expect) {
    if (model && (has(expectation.metric) || !matches_glob(lower(*model), lower(name)))) continue;
    chosen.push_back(expectation);
  }
  for (const WrittenExpectation& written : benchmark.expect) {
    const std::string& metric = written.expectation.metric;
    if (target.facts != nullptr && !has(metric))
      throw InputError(written.at, metric + " has no limits for the model " + in_quotes(name) +
                                       "; add it, or '*' for all other models");
  }
  return chosen;
}

PlannedCase make_case(const Entry& entry, const PlannedProblem& problem, const Target& target,
                      std::optional<uint64_t> threads, const SelectedSolution& solution) {
  const Settings& settings = entry.benchmark.settings;
  Words set;
  if (threads) set.push_back("threads=" + std::to_string(*threads));
  if (settings.method.cache) set.push_back("cache=" + name_of(*settings.method.cache));
  if (settings.soak) set.push_back("soak=" + exact_time_text(*settings.soak));

  Case about;
  about.problem = entry.workload.name + bracketed(problem.shown);
  about.workload = entry.workload.name;
  about.params = problem.params;
  about.backend = target.backend;
  about.device = target.device;
  about.solution = solution.name;
  about.settings = join(set, ",");
  about.id = about.id_with("");
  about.is_named = solution.is_named;
  if (!entry.workload.family.empty() && solution.offer != nullptr && solution.offer->is_defined())
    about.is_scored = true;
  about.rounds = settings.rounds;
  about.rank_by = settings.rank_by;
  about.expect = expectations_for(entry.benchmark, target);
  return {.about = std::move(about),
          .knobs = {},
          .settings = &settings,
          .verdict = solution.verdict ? solution.verdict : problem.verdict,
          .backend = target.offer,
          .workload = &entry.workload,
          .solution = solution.offer,
          .facts = target.facts,
          .peer = problem.peer,
          .threads = threads,
          .space = solution.space,
          .rms_tolerance = solution.rms_tolerance,
          .files = problem.files};
}

bool knobs_fit(const Value& knobs, const PlannedCase& planned) {
  const KnobSpace& space = *planned.space;
  const auto lists_it = [&](const Knob& knob) {
    return std::ranges::any_of(knob.values, [&](const Value& each) {
      return lower(spell(each)) == lower(spell(knobs[knob.name]));
    });
  };
  return std::ranges::all_of(space.knobs, lists_it) &&
         (!planned.solution->is_defined() ||
          std::ranges::is_permutation(names_of_each(space.knobs), keys_of(knobs))) &&
         space.allows(knobs, planned.about.params, planned.facts);
}

class Planner {
 public:
  /// With `drops_repeats`, it is no error for two cases to have one id: the first is kept.
  Planner(const Selection& selection, const Inventory& inventory, Diagnostics& diagnostics,
          bool drops_repeats)
      : selection_(selection),
        inventory_(inventory),
        diagnostics_(diagnostics),
        drops_repeats_(drops_repeats) {}

  void define(const OwnPart& workload) {
    const WorkloadOffer* offer = define_workload(workload, inventory_, diagnostics_);
    if (!own_workloads_.emplace(workload.name.text, offer).second) {
      diagnostics_.error(workload.name.at, "the workload " + in_quotes(workload.name.text) +
                                               " is defined twice; rename one");
    }
  }

  std::optional<Entry> look_up(const Benchmark& benchmark) {
    const WorkloadOffer* workload =
        find_workload(benchmark.workload, own_workloads_, inventory_, diagnostics_);
    auto targets = choose_targets(benchmark.settings, inventory_, diagnostics_);
    if (selection_.each_device_once &&
        std::ranges::all_of(benchmark.settings.backends, is_any_backend, &LocatedText::text))
      targets = each_device_once(targets);
    if (workload == nullptr) return std::nullopt;
    check_names(benchmark, *workload, inventory_, diagnostics_);
    Entry entry{benchmark, *workload, leading_targets(*workload, targets), targets};
    entry.solutions = select_solutions(benchmark, *workload, entry.targets, selection_.solutions,
                                       inventory_, diagnostics_);
    entry.baseline = read_baseline(benchmark, *workload, inventory_, diagnostics_);
    expected_cases_ += count_cases(entry, selection_);
    if (expected_cases_ > max_cases) refuse_as_too_large(benchmark);
    return entry;
  }

  void expand(Entry& entry, Plan& plan) {
    for (const Grid& grid : entry.benchmark.params) {
      for (uint64_t index = 0; index < combinations_in(grid); ++index) {
        plan.push_back(make_group(entry, Combination(grid, index)));
      }
    }
    if (!entry.tensors) return;
    for (const SolutionChoice& choice : entry.benchmark.solutions) {
      define_solution(choice, entry.workload, &*entry.tensors, inventory_, diagnostics_);
    }
  }

 private:
  CaseGroup make_group(Entry& entry, const Combination& combination) {
    const Position& at = entry.benchmark.workload.at;
    CaseGroup group;
    for (size_t index = 0; index < entry.targets.size(); ++index) {
      const Target& target = entry.targets[index];
      const std::vector<Target> devices = targets_led_by(target, entry.chosen);
      for (const PlannedProblem& problem :
           checked_problems(entry, combination, target, devices.size())) {
        for (const auto threads : thread_counts(entry.benchmark.settings, target)) {
          for (const SelectedSolution& solution : entry.solutions[index]) {
            const bool is_whole =
                problem.is_known && solution.offer != nullptr && !target.absence && !drops_repeats_;
            PlannedCase planned = make_case(entry, problem, target, threads, solution);
            place_ranks(planned, devices, inventory_.cluster);
            for (PlannedCase& each : with_knobs(std::move(planned), entry.benchmark)) {
              if (claim_id(each.about.id, is_whole, at)) group.push_back(std::move(each));
            }
          }
        }
      }
    }
    if (entry.baseline) set_baselines(group, *entry.baseline);
    return group;
  }

  const ProblemOutline& outline_of(Entry& entry, const Value& params) const {
    if (entry.last_checked == params) return entry.last_outline;
    entry.last_outline = inventory_.check_problem(entry.workload, params);
    entry.last_checked = params;
    if (const auto& tensors = entry.last_outline.tensors) {
      if (!entry.tensors) entry.tensors.emplace();
      for (const std::string& name : *tensors) add_once(*entry.tensors, name);
    }
    return entry.last_outline;
  }

  /// Has the workload check each problem. None after an error.
  std::vector<PlannedProblem> checked_problems(Entry& entry, const Combination& combination,
                                               const Target& target, uint64_t devices) {
    // Both the schema's messages and the workload's start with the parameter's name.
    const auto subject_of = [](std::string_view fault) {
      return fault.substr(0, fault.find_first_of(" :,"));
    };
    const auto report = [&](const std::string& fault) {
      diagnostics_.error(combination.position_of(subject_of(fault), entry.benchmark.workload.at),
                         fault);
    };
    try {
      const FieldTexts params =
          with_usual_ranks(combination.field_texts(), entry.workload, devices, inventory_.cluster);
      auto problems = problems_for(entry.workload, params, target, inventory_, fact_names_);
      for (PlannedProblem& problem : problems) {
        if (problem.is_known) problem.complete(outline_of(entry, problem.params));
      }
      return problems;
    } catch (const FieldErrors& errors) {
      for (const std::string& fault : errors.faults) {
        // check_names() has said which parameters are unknown.
        if (find_named(entry.workload.params, subject_of(fault)) != nullptr) report(fault);
      }
    } catch (const Invalid& fault) {
      report(fault.what());
    }
    return {};
  }

  /// Tuned knobs are ignored, with a warning, if the suite has changed since so that they no
  /// longer fit. A problem that was not tuned takes the nearest one's that do.
  const TuningRecord* record_to_use(const PlannedCase& planned, const Position& at) {
    if (selection_.tuned == nullptr || planned.verdict || planned.facts == nullptr) return nullptr;
    const auto records = selection_.tuned->records_for(planned.about, *planned.facts);
    const bool has_own = !records.empty() && records.front()->problem == planned.about.problem;
    const std::string lack =
        planned.about.id + (has_own ? " has other knobs or constraints than when it was tuned"
                                    : " is not in the --tuned file");
    for (const TuningRecord* record : records) {
      if (!knobs_fit(record->knobs, planned)) continue;
      if (!has_own)
        diagnostics_.warning(at, lack + ", so it takes the knobs of " + record->problem);
      return record;
    }
    diagnostics_.warning(at, lack + ", so it runs untuned");
    return nullptr;
  }

  CaseGroup with_knobs(PlannedCase planned, const Benchmark& benchmark) {
    if (planned.space->size() > selection_.most_settings) return {planned};
    planned.tuned_by = record_to_use(planned, benchmark.workload.at);
    if (planned.tuned_by != nullptr) {
      planned.set_knobs(planned.tuned_by->knobs);
      return {planned};
    }
    const KnobSpace& space = *planned.space;
    const auto points = list_settings(space, planned.about.params, planned.facts, max_cases);
    if (!points) refuse_as_too_large(benchmark);
    CaseGroup cases;
    for (const Point& point : *points) {
      Value knobs = space.at(point);
      if (!space.allows(knobs, planned.about.params, planned.facts)) continue;
      if (ids_.size() + cases.size() >= max_cases) refuse_as_too_large(benchmark);
      cases.emplace_back(planned).set_knobs(std::move(knobs));
    }
    if (!cases.empty()) return cases;
    if (!planned.verdict) planned.verdict = Verdict{Status::skipped, no_knobs_allowed};
    return {planned};
  }

  /// Whether the id is new. If it is not, and has no unknown part, that is an error.
  bool claim_id(const std::string& id, bool is_whole, const Position& at) {
    const auto [first, is_new] = ids_.emplace(id, is_whole ? &at : nullptr);
    if (!is_new && is_whole && first->second != nullptr) {
      const std::string other =
          first->second == &at ? "this entry" : "the entry at " + first->second->text();
      diagnostics_.error(
          at, "two cases have the id " + id + ", as " + other + " has it already; " +
                  (selection_.most_settings == 0
                       ? "a search takes each solution once, with all the values of its knobs"
                       : "remove one, or change its parameters"));
    }
    return is_new;
  }

  const Selection& selection_;
  const Inventory& inventory_;
  Diagnostics& diagnostics_;
  bool drops_repeats_;
  Words fact_names_ = inventory_.registry.fact_names();
  OwnWorkloads own_workloads_;
  double expected_cases_ = 0;
  std::unordered_map<std::string, const Position*> ids_;
};

void keep_selected(Plan& plan, const Suite& suite, const Selection& selection,
                   const Inventory& inventory, Diagnostics& diagnostics) {
  Words own;
  for (const Benchmark& benchmark : suite.benchmarks) add_own_solutions(benchmark, own);
  Words solutions;
  for (const std::string& name : selection.solutions) {
    diagnostics.attempt(Position::of("--solution"), [&] {
      solutions.push_back(solution_called(name, nullptr, inventory, own));
    });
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
  for (CaseGroup& group : plan) {
    std::erase_if(group, is_left_out);
    for (PlannedCase& each : group) each.about.index = index++;
  }
  std::erase_if(plan, [](const CaseGroup& group) { return group.empty(); });
}

}  // namespace

void PlannedCase::set_knobs(Value setting) {
  about.id = about.id_with(bracketed(setting));
  knobs = std::move(setting);
}

Plan make_plan(const Suite& suite, const Selection& selection, const Inventory& inventory,
               Diagnostics& diagnostics) {
  Planner planner(selection, inventory, diagnostics, !suite.flag_params.empty());
  for (const OwnPart& workload : suite.workloads) planner.define(workload);
  check_totals(suite, inventory.registry.fact_names(), diagnostics);
  std::vector<Entry> entries;  // All are counted before any is expanded.
  for (const Benchmark& benchmark : suite.benchmarks) {
    if (auto entry = planner.look_up(benchmark)) entries.push_back(std::move(*entry));
  }
  Plan plan;
  for (Entry& entry : entries) planner.expand(entry, plan);
  keep_selected(plan, suite, selection, inventory, diagnostics);
  return plan;
}

uint64_t count_cases(const Plan& plan) {
  uint64_t count = 0;
  for (const CaseGroup& group : plan) count += group.size();
  return count;
}

}  // namespace assay::host
