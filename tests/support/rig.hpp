// Runs bundled plugins inside a test's own process, through the host's real loader and verifier.
#pragma once

#include <string>
#include <vector>

#include <assay/backend.h>
#include <assay/value.hpp>
#include <assay/workload.h>

namespace assay::test {

struct Trial {
  std::string workload;
  Value params{};  ///< The workload's defaults fill the rest.
  std::string solution;
  std::string backend = "cpu";
  uint32_t device = 0;
  Value knobs{};
  uint64_t threads = 0;  ///< 0 is the device's default.
  uint64_t seed = 1;
  std::string timer = "auto";
  bool cold = false;
  uint64_t batch = 1;
  bool sync_after_op = true;
};

struct TrialOutcome {
  std::string status;  ///< "ok", "wrong", "failed" or "skipped".
  std::string message;
  std::vector<std::string> warnings;
  std::vector<double> samples_ns;
  std::string timer;
  Value validation;
  Value knobs;
  Value details;
  Value metrics;
};

/// One case as a worker runs it: every check, and two samples between them.
TrialOutcome run_trial(const Trial& trial);

/// The facts of each of a backend's devices. Throws Unavailable as the backend does.
Value::List devices_of(const std::string& backend);

/// A bundled plugin's tables, to call directly.
const assay_backend& backend_named(const std::string& name);
const assay_workload& workload_named(const std::string& name);

/// `params` with the workload's defaults for the rest, as a device with `facts` would get them.
Value with_defaults(const std::string& workload, const Value& params, const Value& facts = {});

/// The build folder that holds this test program, wherever it has been moved.
std::string build_folder();

/// Makes one more plugin's tables known to the functions above, ahead of the bundled ones.
void load_plugin(const std::string& file);

}  // namespace assay::test
