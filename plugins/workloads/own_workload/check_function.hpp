// A workload's `check`: the user's function that sees the inputs and a kernel's outputs, and
// returns 0, or in Python True, for a right answer. It runs in a child process, as a wrong index
// may crash it.
#pragma once

#include <chrono>
#include <map>

#include "reference_call.hpp"

namespace assay::own {

class CheckFunction {
 public:
  /// Reads the tensors that the check takes, and calls it on them.
  CheckFunction(const ProblemSpec& spec, const Evidence& evidence);

  /// Why the kernel's answer is wrong, if it is.
  const std::optional<std::string>& refusal() const { return refusal_; }

  /// Throws Failed if the check would accept what a kernel that does no work leaves.
  void require_poison_refused() const;
  /// Throws Failed if it refuses the reference's answer. That may lack some of its outputs.
  void require_accepted(const Answer& answer) const;

 private:
  /// It is given each output's place among the tensors, and its bytes.
  using Change = std::function<void(size_t, std::span<std::byte>)>;

  /// How the check refused the answer, as in "returned 1", if it did. With a `change` the call is a
  /// trial; without one, it throws Failed if the check is at fault.
  std::optional<std::string> call(const Change& change) const;
  WideTensor input_of(size_t index) const;
  void require_idle_kernel_refused() const;

  const ProblemSpec& spec_;
  const UserFunction& function_;
  const Evidence& evidence_;
  std::map<std::string, WideTensor> tensors_;  ///< By their names in `args`.
  std::vector<size_t> outputs_;
  std::chrono::seconds trial_limit_{};
  std::optional<std::string> refusal_;
};

}  // namespace assay::own
