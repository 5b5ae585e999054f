// The order of the checks around a timing. docs/verifying.md says what each one catches.
#pragma once

#include <functional>

#include <assay/words.hpp>

#include "host/abi/operation.hpp"
#include "host/verify/dump.hpp"
#include "host/verify/inspection.hpp"

namespace assay::host {

/// A wrong answer is thrown as WrongAnswer.
class Verifier {
 public:
  /// What it needs of the case that it checks.
  struct Subject {
    const PosedProblem& problem;
    const GuardedTensors& tensors;
    ReadyOperation& operation;
    std::function<void()> run;  ///< One operation, to its end.
    std::function<void(std::string_view)> begin_step;
  };

  /// If it is not `enabled`, or the workload has no check, it only sets the inputs up.
  Verifier(Subject subject, uint64_t seed, bool enabled);

  /// Runs the operation at least once, and leaves the inputs that are to be timed.
  void before_timing();
  /// Checks what one or more operations left, and readies the timed inputs for more of them.
  void between_timings();
  /// Checks what one or more operations left, and then runs it on other inputs.
  void after_timing();

  /// A hash of the outputs' elements. Take it before a check, which leaves other ones.
  uint64_t checksum() const;

  bool has_in_out() const;
  /// Gives the in-out tensors their inputs again.
  void restore() const;

  /// The result's `validation`, after checks that passed.
  Value validation() const;

 private:
  enum class Look { outputs, inputs_too };

  /// Those of pattern 0 are the ones that are timed.
  Inputs first_inputs(uint64_t pattern = 0) const;
  void load(Inputs inputs);
  void write_input(size_t tensor) const;
  void poison_outputs();
  /// Deals the inputs into this many groups, and changes one group for each check.
  void check_with_a_few_changes(size_t groups);
  /// Returns whether any changed.
  bool change_a_few(size_t tensor);
  void check_with_decoys();
  void check(const std::string& when, Look look);
  uint64_t patterns() const;

  Subject subject_;
  uint64_t seed_;
  bool enabled_;
  Inputs inputs_;
  uint64_t checks_ = 0;
  uint64_t poisonings_ = 0;
  Words coverage_;
  std::optional<double> error_of_bound_;
};

}  // namespace assay::host
