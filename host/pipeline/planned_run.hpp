// From the command line to a plan. Every command that takes suites or measures plans this way.
#pragma once

#include <set>

#include "host/pipeline/context.hpp"
#include "host/plan/plan.hpp"
#include "host/results/run_header.hpp"
#include "host/results/tunings.hpp"
#include "host/suite/overrides.hpp"

namespace assay::host {

struct SuiteArguments {
  Words suites;
  std::string workload;
  Words params;
  SuiteFlags flags;
};

/// Each suite that the command line names, and then the one of --workload. It may wait on a
/// terminal, so Ctrl-C is caught only from its end on.
std::vector<Suite> read_suites(const SuiteArguments& arguments, Diagnostics& diagnostics);

/// From a tuned.json, or the folder that has one. Throws InputError.
Tunings read_tunings(const std::string& path);

struct PlanOptions {
  Selection selection{};
  std::string tuned{};  ///< A tuning record, or the folder that has one.
  bool with_devices = true;
  Cluster cluster{};
};

/// To find every fault that can be known without devices. The plan's devices are imagined.
inline PlanOptions without_devices() { return {{.most_settings = max_cases}, "", false}; }

inline constexpr const char* stale_tuning =
    "its code has changed since it was tuned, so other knobs may be faster; tune it again";

/// The plan points into the suite, so this cannot be moved.
struct PlannedRun {
  PlannedRun(Suite its_suite, const PlanOptions& options, Discovery& its_discovery,
             Diagnostics& diagnostics);
  PlannedRun(const PlannedRun&) = delete;
  PlannedRun& operator=(const PlannedRun&) = delete;

  /// The `run` object of its journal.
  RunHeader header(bool parallel, const Words& command) const;
  /// None if the suite turns them off.
  std::vector<SensorsOffer> sensors() const;
  /// Throws InputError if the plan has a soak, which `command` cannot run.
  void refuse_soaks(const char* command) const;

  Discovery& discovery;
  Suite suite;
  Selection selection;
  std::optional<Tunings> tunings;
  Plan plan;
  std::vector<Unmet> unmet;
  std::set<std::string> stale_ids;  ///< The cases whose knobs were tuned for other code.
};

/// `assay validate`. Returns the exit status.
int validate_suites(Context& context, const SuiteArguments& arguments);

}  // namespace assay::host
