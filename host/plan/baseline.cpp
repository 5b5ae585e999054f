#include "host/plan/baseline.hpp"

#include <algorithm>

#include "host/plan/solution_selection.hpp"
#include "host/suite/node_reader.hpp"

namespace assay::host {
namespace {

std::string read_device(const std::string& text, const Inventory& inventory) {
  const size_t colon = text.find(':');
  const uint64_t index = colon == std::string::npos ? 0 : CountParser{}(text.substr(colon + 1));
  return device_name(backend_called(text.substr(0, colon), inventory), index);
}

/// The first with the case's own settings, or on another backend the first of all.
const Case* baseline_of(const Case& about, const std::vector<const Case*>& candidates,
                        const std::string& device) {
  const Case* chosen = nullptr;
  for (const Case* candidate : candidates) {
    if (candidate->device_id() != device) continue;
    const bool is_same_problem = candidate->problem == about.problem;
    if (is_same_problem && candidate->settings == about.settings) return candidate;
    if (chosen == nullptr || (is_same_problem && chosen->problem != about.problem))
      chosen = candidate;
  }
  return chosen;
}

}  // namespace

std::optional<Baseline> read_baseline(const Benchmark& benchmark, const WorkloadOffer& workload,
                                      const Inventory& inventory, Diagnostics& diagnostics) {
  if (!benchmark.baseline) return std::nullopt;
  const std::string& text = benchmark.baseline->text;
  std::optional<Baseline> baseline;
  diagnostics.attempt(benchmark.baseline->at, [&] {
    const size_t slash = text.find('/');
    const bool names_device = slash != std::string::npos;
    Words own;
    add_own_solutions(benchmark, own);
    const std::string name =
        solution_called(text.substr(names_device ? slash + 1 : 0), &workload, inventory, own);
    const auto is_it = [&](const SolutionChoice& each) {
      return lower(each.name.text) == lower(name);
    };
    const auto& listed = benchmark.solutions;
    if (!listed.empty() && std::none_of(listed.begin(), listed.end(), is_it)) {
      throw Invalid("the baseline " + in_quotes(name) +
                    " is not among the solutions; add it to them");
    }
    baseline = {name, names_device ? read_device(text.substr(0, slash), inventory) : ""};
  });
  return baseline;
}

void set_baselines(CaseGroup& group, const Baseline& baseline) {
  std::vector<const Case*> candidates;
  for (const PlannedCase& each : group) {
    if (each.about.solution == baseline.solution) candidates.push_back(&each.about);
  }
  for (PlannedCase& each : group) {
    Case& about = each.about;
    const std::string device = baseline.device.empty() ? about.device_id() : baseline.device;
    const Case* chosen = baseline_of(about, candidates, device);
    about.baseline =
        chosen != nullptr ? chosen->id : about.problem + "/" + device + "/" + baseline.solution;
  }
}

}  // namespace assay::host
