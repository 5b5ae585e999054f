// Puts answers made inside a test before a bundled workload's check, with no backend between them.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <assay/value.hpp>
#include <assay/workload.h>

namespace assay::test {

using Numbers = std::vector<double>;
/// Every tensor by its name, without padding. An output starts as zeros, and is rounded afterwards.
using Tensors = std::map<std::string, Numbers>;
using Kernel = std::function<void(Tensors&)>;

class Checker {
 public:
  /// Throws Invalid as the workload does.
  Checker(const std::string& workload, const Value::Map& params);
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;
  ~Checker() { problem_->destroy(problem_->state); }

  const assay_problem& problem() const { return *problem_; }
  const Value& params() const { return params_; }
  /// Such as "a f32 2x3/4, d f32 2x2", with a row's stride where it is padded.
  std::string layout() const;

  Tensors inputs(uint64_t pattern, uint64_t seed = 1) const;

  uint64_t last_pattern() const { return problem_->patterns - 1; }

  /// "passed: " and the coverage, or "wrong: " and the cause. `changed` lists elements of the input
  /// `changed_tensor` as the host's changes.
  std::string check(const Tensors& tensors, uint64_t pattern = 0, uint64_t changed_tensor = 0,
                    const std::vector<uint64_t>& changed = {}) const;

  /// Runs the kernel on each pattern. Returns the first verdict that is wrong, or else the last.
  std::string check_kernel(const Kernel& kernel, uint64_t seed = 1) const;

 private:
  Value params_;
  const assay_problem* problem_ = nullptr;
};

/// Why the workload refuses the parameters.
std::string refusal(const std::string& workload, const Value::Map& params);

/// Rounded to this many binary digits: 11 for TF32 and f16, 8 for bf16.
double narrowed(double value, int digits);

/// The kernel, with one of its inputs rounded to this many digits.
Kernel narrowing(const char* input, int digits, const Kernel& kernel);

/// The seeds that a sweep tries: `usual`, times ASSAY_TEST_SEEDS if that is set.
uint64_t seeds(uint64_t usual);

inline auto passes() { return testing::StartsWith("passed"); }
inline auto fails() { return testing::StartsWith("wrong"); }

}  // namespace assay::test
