#include "host/plan/solution_selection.hpp"

#include <algorithm>

#include "host/plan/own_parts.hpp"

namespace assay::host {
namespace {

class SolutionSelector {
 public:
  SolutionSelector(const WorkloadOffer& workload, const std::vector<Target>& targets,
                   const Inventory& inventory, Diagnostics& diagnostics)
      : workload_(workload),
        targets_(targets),
        inventory_(inventory),
        diagnostics_(diagnostics),
        selected_(targets.size()) {}

  /// A defined workload has no other solutions than those that run on request.
  void add_all(const Words& requested) {
    const auto is_wanted = [&](const std::string& name) {
      return !contains(inventory_.catalogue.on_request, name) || workload_.is_defined() ||
             std::ranges::any_of(requested, [&](const auto& each) { return lower(each) == name; });
    };
    for (size_t index = 0; index < targets_.size(); ++index) {
      if (targets_[index].absence) continue;
      for (const SolutionOffer* offer : offers_on(targets_[index])) {
        if (!is_wanted(offer->name)) continue;
        selected_[index].push_back({.name = offer->name, .offer = offer, .is_named = false});
      }
    }
  }

  void add(const SolutionChoice& choice) {
    const auto space = std::make_shared<const KnobSpace>(read_knob_space(
        choice, names_of_each(workload_.params), inventory_.registry.fact_names(), diagnostics_));
    SelectedSolution named{
        .name = choice.name.text, .space = space, .rms_tolerance = choice.rms_tolerance};
    if (choice.own) {
      named.offer = define_solution(choice, workload_, nullptr, inventory_, diagnostics_);
      if (named.offer == nullptr) return;
    } else {
      named.name = solution_called(named.name, &workload_, inventory_);
    }

    bool is_placed = false;
    for (size_t index = 0; index < targets_.size(); ++index) {
      if (auto solution = solution_on(targets_[index], named)) {
        selected_[index].push_back(std::move(*solution));
        is_placed = true;
      }
    }
    for (size_t index = 0; index < targets_.size() && !is_placed; ++index) {
      const Verdict misplaced{Status::skipped, named.name + " does not run on " +
                                                   targets_[index].backend + hint_for(named.offer)};
      selected_[index].push_back(
          {.name = named.name, .verdict = targets_[index].absence.value_or(misplaced)});
    }
  }

  std::vector<std::vector<SelectedSolution>> finish(bool any_named) {
    for (size_t index = 0; index < targets_.size(); ++index) {
      if (!selected_[index].empty()) continue;
      const Verdict unserved{Status::skipped, std::string(any_named ? "no listed" : "no") +
                                                  " solution of " + workload_.name + " runs on " +
                                                  targets_[index].backend};
      selected_[index].push_back(
          {.name = unknown_part, .verdict = targets_[index].absence.value_or(unserved)});
    }
    return std::move(selected_);
  }

 private:
  std::vector<const SolutionOffer*> offers_on(const Target& target) const {
    if (target.offer == nullptr) return {};
    return inventory_.registry.solutions_for(workload_.solved_as(), *target.offer);
  }

  std::string hint_for(const SolutionOffer* offer) const {
    Words fitting;
    for (const BackendOffer& backend : inventory_.registry.backends) {
      if (offer != nullptr && offer->runs_on(backend)) fitting.push_back(backend.name);
    }
    return fitting.empty() ? "" : "; add " + join(fitting, " or ") + " to the backends";
  }

  /// Nothing if the solution is not meant for that backend.
  std::optional<SelectedSolution> solution_on(const Target& target,
                                              SelectedSolution solution) const {
    solution.verdict = target.absence;
    if (solution.offer != nullptr) {
      const bool fits = target.offer != nullptr && solution.offer->runs_on(*target.offer);
      return fits ? std::optional(solution) : std::nullopt;
    }
    for (const SolutionOffer* offer : offers_on(target)) {
      if (offer->name == solution.name) solution.offer = offer;
    }
    if (solution.offer != nullptr) return solution;
    const Catalogue::Known* known = find_named(inventory_.catalogue.solutions, solution.name);
    if (known == nullptr || !contains(known->backends, target.backend)) return std::nullopt;
    const Verdict absent{Status::skipped, solution.name + " is not installed: " + known->hint};
    solution.verdict = target.absence.value_or(absent);
    return solution;
  }

  const WorkloadOffer& workload_;
  const std::vector<Target>& targets_;
  const Inventory& inventory_;
  Diagnostics& diagnostics_;
  std::vector<std::vector<SelectedSolution>> selected_;
};

}  // namespace

std::string solution_called(const std::string& written, const WorkloadOffer* workload,
                            const Inventory& inventory, Words known) {
  const auto serves = [&](const Words& workloads) {
    return workload == nullptr || contains(workloads, workload->solved_as());
  };
  for (const SolutionOffer& offer : inventory.registry.solutions) {
    if (serves({offer.workload})) add_once(known, offer.name);
  }
  for (const Catalogue::Known& solution : inventory.catalogue.solutions) {
    if (serves(solution.workloads)) add_once(known, solution.name);
  }
  if (contains(known, written)) return written;
  for (const std::string& name : known) {
    if (lower(name) == lower(written)) return name;
  }
  const std::string what = workload != nullptr ? workload->name + " solution" : "solution";
  throw Invalid(unknown_name(what, written, known));
}

void add_own_solutions(const Benchmark& benchmark, Words& to) {
  for (const SolutionChoice& choice : benchmark.solutions) {
    if (choice.own) add_once(to, choice.name.text);
  }
}

std::vector<std::vector<SelectedSolution>> select_solutions(
    const Benchmark& benchmark, const WorkloadOffer& workload, const std::vector<Target>& targets,
    Words requested, const Inventory& inventory, Diagnostics& diagnostics) {
  SolutionSelector selected(workload, targets, inventory, diagnostics);
  if (benchmark.baseline) {
    const std::string& baseline = benchmark.baseline->text;
    requested.push_back(baseline.substr(baseline.find('/') + 1));
  }
  if (benchmark.solutions.empty()) selected.add_all(requested);
  for (const SolutionChoice& choice : benchmark.solutions) {
    diagnostics.attempt(choice.name.at, [&] { selected.add(choice); });
  }
  return selected.finish(!benchmark.solutions.empty());
}

}  // namespace assay::host
