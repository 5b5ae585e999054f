// The order of the checks around a timing. docs/verifying.md says what each one catches.
#pragma once

#include "host/verify/checker.hpp"
#include "host/verify/digest.hpp"
#include "host/verify/time_check.hpp"

namespace assay::host {

/// A wrong answer is thrown as WrongAnswer.
class Verifier {
 public:
  struct Options {
    uint64_t seed = 0;                     ///< Of the checks before timing, and what is timed.
    std::optional<uint64_t> check_seed{};  ///< Of the checks after it, if it is not `seed`.
    uint64_t round = 0;                    ///< After round 0, it checks little but what was timed.
    bool enabled = true;  ///< If not, or if the workload has no check, it only sets the inputs up.
    std::optional<double> rms_tolerance{};  ///< With one, only the timed pattern is checked.
  };

  /// The timing that `after_timing` is to answer for.
  struct Timed {
    std::optional<TimeClaim> claim;  ///< None if the time need not be confirmed.
    /// Takes new samples in place of the old. The machine may have slowed down since those.
    std::function<TimeClaim()> measure_again;
    Duration for_repeats;  ///< What it may spend on looking for rare faults.
    /// What it may spend instead on a slow operation, to see a few hundred of its answers.
    Duration for_slow_repeats{};
    Duration for_pairs{};  ///< What it may spend on looking for a small part that is kept.
  };

  Verifier(Subject subject, const Options& options);
  Verifier(const Verifier&) = delete;
  Verifier& operator=(const Verifier&) = delete;

  /// Runs the operation at least once, and leaves the inputs that are to be timed.
  void before_timing();
  /// Digests what a sample left, if that is next to nothing beside the sample's `cost`.
  void after_sample(Duration cost);
  /// Checks what one or more operations left, and readies the timed inputs for more of them.
  void between_timings();
  /// Checks what one or more operations left, and then runs it on other inputs.
  void after_timing(const Timed& timed);
  void after_timing() { after_timing({}); }
  /// Readies the timed inputs for more operations, with no check.
  void resume_timing();

  /// A hash of the outputs' elements. Take it before a check, which leaves other ones.
  uint64_t checksum() const;

  bool has_in_out() const { return checker_.has_in_out(); }
  /// Gives the in-out tensors their inputs again.
  void restore() const { checker_.restore(); }

  /// The result's `validation`, after checks that passed.
  Validation validation() const;

 private:
  /// Those of pattern 0 are the ones that are timed.
  Inputs first_inputs(uint64_t pattern = 0) const;
  void digest_sample();
  void check_timed_answer();
  void check_further(const Timed& timed);
  void confirm_time(TimeClaim claim, const Timed& timed, uint32_t seed);
  void check_repeats(const Timed& timed);
  void check_new_inputs(Inputs inputs);
  /// Deals the inputs into this many groups, and changes one group for each check.
  void check_with_a_few_changes(size_t groups);
  void check_with_sentinels();
  uint64_t next_seed() { return derive_seed(check_seed_, draws_++); }
  uint64_t patterns() const;

  Checker checker_;
  const Subject& subject_ = checker_.subject();
  Options options_;
  uint64_t check_seed_;
  uint64_t draws_ = 0;
  DigestCheck samples_;
  std::optional<Duration> digest_cost_;  ///< The least so far; none if samples get no digest.
  uint64_t repeats_ = 0;
};

}  // namespace assay::host
