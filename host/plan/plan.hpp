// A suite and what is installed, as the cases to run.
#pragma once

#include <cmath>

#include "host/plan/inventory.hpp"
#include "host/plan/knobs.hpp"

namespace assay::host {

class Tunings;
struct TuningRecord;

/// Where the ranks of a collective run. They fill one node after another.
struct RankLayout {
  struct Device {
    uint64_t index = 0;
    const Value* facts = nullptr;
    bool operator==(const Device& other) const = default;
  };

  Cluster cluster;
  std::vector<Device> devices;  ///< That of each rank of a node.

  uint64_t count() const { return cluster.node_count() * devices.size(); }
};

/// It points into the suite and the inventory, which must outlive it.
struct PlannedCase {
  Case about;
  Value knobs;
  const Settings* settings = nullptr;
  std::optional<Verdict> verdict;  ///< If there is one, nothing runs, and what follows may be null.
  const BackendOffer* backend = nullptr;
  const WorkloadOffer* workload = nullptr;
  const SolutionOffer* solution = nullptr;
  const Value* facts = nullptr;
  const Value* peer = nullptr;  ///< The facts of the other device that it uses.
  std::optional<uint64_t> threads;
  std::shared_ptr<const KnobSpace> space;  ///< What the suite says of its knobs.
  std::optional<double> rms_tolerance{};
  Words files{};                              ///< Those that its parameters choose.
  const TuningRecord* tuned_by = nullptr;     ///< The record that its knobs are from.
  std::shared_ptr<const RankLayout> ranks{};  ///< Only a collective has them.

  /// Also changes its id.
  void set_knobs(Value setting);
};

/// The cases of one combination of parameters, on every device. Their rounds alternate.
using CaseGroup = std::vector<PlannedCase>;
using Plan = std::vector<CaseGroup>;

/// Picks among a suite's cases. An empty list picks all.
struct Selection {
  Words solutions{};
  Words filters{};  ///< Globs over ids.
  /// A solution with more settings of its knobs than this is one case, whose knobs are to be
  /// searched.
  double most_settings = INFINITY;
  const Tunings* tuned = nullptr;  ///< Where it has a solution's knobs, they are its only case.
  bool each_device_once =
      false;  ///< `gpu` and `all` reach a device through its first backend only.
};

Plan make_plan(const Suite& suite, const Selection& selection, const Inventory& inventory,
               Diagnostics& diagnostics);

uint64_t count_cases(const Plan& plan);

inline std::vector<const PlannedCase*> cases_in(const Plan& plan) {
  std::vector<const PlannedCase*> cases;
  for (const CaseGroup& group : plan) {
    for (const PlannedCase& each : group) cases.push_back(&each);
  }
  return cases;
}

}  // namespace assay::host
