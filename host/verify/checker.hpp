// The steps that every check is made of: giving a case inputs, and judging what it left.
#pragma once

#include <functional>

#include "common/words.hpp"
#include "host/abi/operation.hpp"
#include "host/verify/dump.hpp"
#include "host/verify/inspection.hpp"

namespace assay::host {

/// The case that is checked.
struct Subject {
  const OpenDevice& device;
  const PosedProblem& problem;
  const GuardedTensors& tensors;
  ReadyOperation& operation;
  std::function<void()> run;  ///< One operation, to its end.
  std::function<void(std::string_view)> begin_step;
};

uint64_t elements_in(const PosedProblem& problem);

/// Whether a run and a check cost so little that there may be more of them.
bool is_small(const PosedProblem& problem);

/// Runs `look`, and adds `when` and a dump to what it finds.
template <class Look>
auto with_dump(const GuardedTensors& tensors, const std::string& when, const Look& look) {
  try {
    return look();
  } catch (const WrongAt& wrong) {
    throw WrongAnswer(when + wrong.what(), dump_around(tensors, wrong));
  } catch (const Wrong& wrong) {
    throw WrongAnswer(when + wrong.what(), {});
  }
}

/// A wrong answer is thrown as WrongAnswer.
class Checker {
 public:
  enum class Look { outputs, inputs_too };

  /// `seed` chooses what a check samples.
  Checker(Subject subject, uint64_t seed, double rms_tolerance = 0);

  const Subject& subject() const { return subject_; }
  /// Those that the device has.
  const Inputs& inputs() const { return inputs_; }
  void sample_by(uint64_t seed) { samples_ = Chance(seed); }

  /// Writes the inputs, and poisons the outputs.
  void load(Inputs inputs);
  /// Writes the inputs, and leaves the old outputs in place.
  void write_inputs(Inputs inputs);
  /// The same in pieces of about this size, with a call of `between` after each. It does not
  /// repack.
  void write_inputs_in_pieces(Inputs inputs, uint64_t piece_bytes,
                              const std::function<void()>& between);
  /// Writes single elements, as quickly as it can. It does not repack.
  void apply(std::vector<Edit> edits);
  void poison_outputs();

  bool has_in_out() const;
  /// Gives the in-out tensors their inputs again.
  void restore() const;

  /// `when` starts the message. A check that samples must look at the `suspects`.
  void check(const std::string& when, Look look = Look::outputs, const Suspects& suspects = {});

  uint64_t checks() const { return checks_; }
  const Words& coverage() const { return coverage_; }
  std::optional<double> error_of_bound() const { return error_of_bound_; }
  std::optional<double> rms_error() const { return rms_error_; }
  /// What the workload says to allow spot checks, or null.
  const Value& selects() const { return selects_; }

 private:
  void write_input(size_t tensor) const;

  Subject subject_;
  Chance samples_;
  Inputs inputs_;
  double rms_tolerance_;
  uint64_t checks_ = 0;
  uint64_t poisonings_ = 0;
  Words coverage_;
  std::optional<double> error_of_bound_;
  std::optional<double> rms_error_;
  Value selects_;
};

}  // namespace assay::host
