// The devices that the tests of OpenCL and of the portable kernels run on.
#pragma once

#include <gtest/gtest.h>

#include <assay/error.hpp>

#include "tests/support/rig.hpp"

namespace assay::test {

struct Target {
  std::string backend;
  uint32_t device;
  Value facts;
};

inline std::vector<Target> targets_with(const std::string& backend, const char* fact,
                                        const Value& value) {
  std::vector<Target> targets;
  uint32_t index = 0;
  for (const Value& facts : devices_of(backend)) {
    if (facts[fact] == value) targets.push_back({backend, index, facts});
    ++index;
  }
  return targets;
}

inline Target pocl() {
  for (const Target& target : targets_with("opencl", "platform", "Portable Computing Language")) {
    if (target.facts["kind"] == "cpu") return target;
  }
  throw Unavailable("the tests need PoCL; install pocl-opencl-icd");
}

inline TrialOutcome run_on(const Target& target, Trial trial) {
  trial.backend = target.backend;
  trial.device = target.device;
  return run_trial(trial);
}

/// Such as "m=3 dtype=f16 ".
inline std::string settings_text(const Value& settings) {
  std::string text;
  for (const auto& [name, value] : settings.map()) {
    const bool flag = value.type() == ASSAY_VALUE_BOOL;
    text += name + "=" +
            (value.is_text() ? value.text()
             : flag          ? testing::PrintToString(value.flag())
                             : testing::PrintToString(value.real())) +
            " ";
  }
  return text;
}

/// Runs it on the target, and expects a verified answer.
inline void expect_right(const Target& target, const Trial& trial) {
  const TrialOutcome outcome = run_on(target, trial);
  EXPECT_EQ(outcome.status, "ok") << trial.workload << " " << settings_text(trial.params)
                                  << settings_text(trial.knobs) << "on " << target.backend << ":"
                                  << target.device << ": " << outcome.message;
}

/// A test that runs twice: on PoCL, and on every GPU of some backends, if there is one.
class OnDevices : public testing::TestWithParam<std::string> {
 protected:
  explicit OnDevices(std::vector<std::string> backends) : backends_(std::move(backends)) {}

  void SetUp() override {
    if (GetParam() == "Pocl") {
      targets_ = {pocl()};
      return;
    }
    std::string reasons;
    for (const std::string& backend : backends_) {
      try {
        for (const Target& target : targets_with(backend, "kind", "gpu"))
          targets_.push_back(target);
      } catch (const Unavailable& error) {
        reasons += "; " + backend + ": " + error.what();
      }
    }
    if (targets_.empty()) GTEST_SKIP() << "there is no GPU" << reasons;
  }

  const std::vector<Target>& targets() const { return targets_; }

  void expect_right_on_all(const Trial& trial) const {
    for (const Target& target : targets_) {
      const bool wide = trial.params["dtype"] == "f64" || trial.params["acc_dtype"] == "f64";
      if (!wide || target.facts["f64"] != false) expect_right(target, trial);
    }
  }

  void expect_skipped_on_all(const Trial& trial, const std::string& reason) const {
    for (const Target& target : targets_) {
      const TrialOutcome outcome = run_on(target, trial);
      EXPECT_EQ(outcome.status, "skipped");
      EXPECT_NE(outcome.message.find(reason), std::string::npos) << outcome.message;
    }
  }

 private:
  std::vector<std::string> backends_;
  std::vector<Target> targets_;
};

#define ON_POCL_AND_GPUS(suite)                                   \
  INSTANTIATE_TEST_SUITE_P(Pocl, suite, testing::Values("Pocl")); \
  INSTANTIATE_TEST_SUITE_P(Gpu, suite, testing::Values("Gpu"))

}  // namespace assay::test
