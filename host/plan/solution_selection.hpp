// Which solutions of a benchmark run on which device.
#pragma once

#include "host/plan/knobs.hpp"
#include "host/plan/targets.hpp"

namespace assay::host {

struct SelectedSolution {
  std::string name;
  const SolutionOffer* offer = nullptr;  ///< Null if there is a verdict.
  std::shared_ptr<const KnobSpace> space = std::make_shared<const KnobSpace>();
  bool is_named = true;
  std::optional<Verdict> verdict{};
  std::optional<double> rms_tolerance{};
};

/// Each target's solutions. Every target, and every solution that the suite names, is there at
/// least once, if only to be skipped with the reason. `requested` are those that a flag names.
std::vector<std::vector<SelectedSolution>> select_solutions(
    const Benchmark& benchmark, const WorkloadOffer& workload, const std::vector<Target>& targets,
    Words requested, const Inventory& inventory, Diagnostics& diagnostics);

/// The solution's own name, for another letter case. Throws Invalid if the workload has no such
/// solution; with no `workload`, if none has. `known` are those that a suite defines.
std::string solution_called(const std::string& written, const WorkloadOffer* workload,
                            const Inventory& inventory, Words known = {});

/// The names of those that the benchmark defines.
void add_own_solutions(const Benchmark& benchmark, Words& to);

}  // namespace assay::host
