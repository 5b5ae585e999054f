#include "host/plan/lineup.hpp"

#include <algorithm>

#include "host/plan/grid.hpp"
#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

/// Only the worker knows a knob's values, so one that starts as a number does is taken for one.
Value read_knob(const Spelt& value, Diagnostics& diagnostics) {
  Value knob = lower(value.text);
  const bool is_plain = value.text.find_first_not_of("0123456789_^eKMGi") == std::string::npos;
  if (is_plain && !value.text.empty() && value.text[0] <= '9') {
    diagnostics.attempt(value.at, [&] { knob = parse_integer(value.text); });
  }
  return knob;
}

class Lineup {
 public:
  Lineup(const WorkloadOffer& workload, const std::vector<Target>& targets,
         const Inventory& inventory, Diagnostics& diagnostics)
      : workload_(workload),
        targets_(targets),
        inventory_(inventory),
        diagnostics_(diagnostics),
        entrants_(targets.size()) {}

  void add_all() {
    for (size_t index = 0; index < targets_.size(); ++index) {
      if (targets_[index].absence) continue;
      for (const SolutionOffer* offer : offers_on(targets_[index])) {
        entrants_[index].push_back({.name = offer->name, .offer = offer, .is_named = false});
      }
    }
  }

  void add(const SolutionChoice& choice) {
    const std::string name = solution_called(choice.name.text, &workload_, inventory_);
    if (combinations_in(choice.knobs) > most_cases) {
      throw Invalid("its knobs make more than 1,000,000 cases");
    }
    bool is_placed = false;
    for (size_t index = 0; index < targets_.size(); ++index) {
      if (const auto entrant = entrant_on(targets_[index], name)) {
        add_each_knob(*entrant, choice.knobs, entrants_[index]);
        is_placed = true;
      }
    }
    for (size_t index = 0; index < targets_.size() && !is_placed; ++index) {
      const Verdict misplaced{Status::skipped,
                              name + " does not run on " + targets_[index].backend};
      const Entrant entrant{.name = name, .verdict = targets_[index].absence.value_or(misplaced)};
      add_each_knob(entrant, choice.knobs, entrants_[index]);
    }
  }

  std::vector<std::vector<Entrant>> finish(bool any_named) {
    for (size_t index = 0; index < targets_.size(); ++index) {
      if (!entrants_[index].empty()) continue;
      const Verdict unserved{Status::skipped, std::string(any_named ? "no listed" : "no") +
                                                  " solution of " + workload_.name + " runs on " +
                                                  targets_[index].backend};
      entrants_[index].push_back(
          {.name = unknown_part, .verdict = targets_[index].absence.value_or(unserved)});
    }
    return std::move(entrants_);
  }

 private:
  std::vector<const SolutionOffer*> offers_on(const Target& target) const {
    if (target.offer == nullptr) return {};
    return inventory_.registry.solutions_for(workload_.name, *target.offer);
  }

  /// Nothing if the solution is not meant for that backend.
  std::optional<Entrant> entrant_on(const Target& target, const std::string& name) const {
    for (const SolutionOffer* offer : offers_on(target)) {
      if (offer->name == name)
        return Entrant{.name = name, .offer = offer, .verdict = target.absence};
    }
    const Catalogue::Known* known = find_named(inventory_.catalogue.solutions, name);
    if (known == nullptr || !contains(known->backends, target.backend)) return std::nullopt;
    const Verdict absent{Status::skipped, name + " is not installed: " + known->hint};
    return Entrant{.name = name, .verdict = target.absence.value_or(absent)};
  }

  void add_each_knob(Entrant entrant, const Grid& knobs, std::vector<Entrant>& to) const {
    for (uint64_t index = 0; index < combinations_in(knobs); ++index) {
      const Combination combination(knobs, index);
      for (const auto& [name, text] : combination.spellings()) {
        entrant.knobs.set(name, read_knob({text, combination.position_of(name, {})}, diagnostics_));
      }
      to.push_back(entrant);
    }
  }

  const WorkloadOffer& workload_;
  const std::vector<Target>& targets_;
  const Inventory& inventory_;
  Diagnostics& diagnostics_;
  std::vector<std::vector<Entrant>> entrants_;
};

}  // namespace

std::string solution_called(const std::string& written, const WorkloadOffer* workload,
                            const Inventory& inventory) {
  Words known;
  for (const SolutionOffer& offer : inventory.registry.solutions) {
    const bool serves = workload == nullptr || offer.workload == workload->name;
    if (serves) add_once(known, offer.name);
  }
  for (const Catalogue::Known& solution : inventory.catalogue.solutions) {
    const bool serves = workload == nullptr || contains(solution.workloads, workload->name);
    if (serves) add_once(known, solution.name);
  }
  for (const std::string& name : known) {
    if (lower(name) == lower(written)) return name;
  }
  const std::string what = workload != nullptr ? workload->name + " solution" : "solution";
  throw Invalid(unknown_name(what, written, known));
}

std::vector<std::vector<Entrant>> line_up(const Benchmark& benchmark, const WorkloadOffer& workload,
                                          const std::vector<Target>& targets,
                                          const Inventory& inventory, Diagnostics& diagnostics) {
  Lineup lineup(workload, targets, inventory, diagnostics);
  if (benchmark.solutions.empty()) lineup.add_all();
  for (const SolutionChoice& choice : benchmark.solutions) {
    diagnostics.attempt(choice.name.at, [&] { lineup.add(choice); });
  }
  return lineup.finish(!benchmark.solutions.empty());
}

}  // namespace assay::host
