// A solution's knobs as a search sees them.
#pragma once

#include <gtest/gtest.h>

#include <assay/solution.h>

#include "host/abi/device.hpp"
#include "host/abi/problem.hpp"
#include "host/registry/loader.hpp"
#include "host/suite/quantity.hpp"
#include "tests/support/rig.hpp"

namespace assay::test {

/// What the solution in that plugin offers for the trial's problem and device.
inline Value knob_space(const std::string& plugin, const Trial& trial,
                        uint64_t flags = ASSAY_JOB_EXHAUSTIVE,
                        uint64_t max_workspace_bytes = UINT64_MAX) {
  const Value facts = devices_of(trial.backend).at(trial.device);
  const Value params = with_defaults(trial.workload, trial.params, facts);
  const host::OpenDevice device(backend_named(trial.backend), trial.device, facts);
  const host::PosedProblem problem(workload_named(trial.workload), params);
  std::vector<const Tensor*> tensors;
  for (const Tensor& tensor : problem.tensors()) tensors.push_back(&tensor);
  tensors.push_back(nullptr);
  const ValueView params_view(params);
  const ValueView facts_view(facts);
  const assay_job job{.size = sizeof job,
                      .context = nullptr,
                      .params = params_view.get(),
                      .tensors = tensors.data(),
                      .backend = &device.backend(),
                      .device = device.handle(),
                      .facts = facts_view.get(),
                      .workspace = nullptr,
                      .max_workspace_bytes = max_workspace_bytes,
                      .flags = flags};
  const std::string file = build_folder() + "/lib/assay/plugins/" + plugin + ".so";
  for (const assay_solution& solution : host::load_plugin(file).solutions) {
    if (solution.workload == trial.workload) return call(solution.accept, solution.data, &job);
  }
  throw Failed(plugin + " has no solution for " + trial.workload);
}

/// Runs `draws` seeded combinations. Each must be right, or be refused by the
/// solution, and some must be right.
inline void expect_right_over_knobs(const std::string& plugin, Trial trial, uint64_t draws) {
  const Value space = knob_space(plugin, trial);
  uint64_t right = 0;
  uint64_t state = trial.seed;
  for (uint64_t draw = 0; draw < draws; ++draw) {
    std::string where = trial.workload;
    for (const auto& [name, values] : space.map()) {
      state = state * 6364136223846793005U + 1442695040888963407U;
      trial.knobs.set(name, values.list()[(state >> 33U) % values.list().size()]);
      where += " " + name + "=" + host::spell(trial.knobs[name]);
    }
    const TrialOutcome outcome = run_trial(trial);
    const bool refused = outcome.status == "skipped" && outcome.knobs == trial.knobs;
    EXPECT_TRUE(outcome.status == "ok" || refused) << where << ": " << outcome.message;
    right += outcome.status == "ok" ? 1 : 0;
  }
  EXPECT_GT(right, 0U) << trial.workload;
}

}  // namespace assay::test
