#include "own_problem.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include <fmt/core.h>

#include <assay/floating.hpp>
#include <assay/host.hpp>

#include "check_function.hpp"
#include "comparison.hpp"
#include "conditioning.hpp"
#include "inputs.hpp"

namespace assay::own {
namespace {

using Subject = Comparison::Subject;

/// Inputs that the host has not made, in the form in which the reference takes the host's.
struct TrialInputs {
  const InputMaker& maker;
  const Pattern& pattern;
  uint64_t seed;

  /// It has no outputs. Its tasks run in turn, as the host's threads may be waiting for it.
  Evidence evidence(std::span<const Tensor> tensors) {
    assay_evidence table{};
    table.size = sizeof table;
    table.context = this;
    table.read_input = [](void* context, const assay_elements* into, const assay_sink* sink) {
      const auto& self = *static_cast<const TrialInputs*>(context);
      return guarded(sink, [&] { self.maker.fill(self.pattern, self.seed, *into); });
    };
    table.parallel = [](void*, uint64_t count, void (*task)(void*, uint64_t), void* argument) {
      for (uint64_t index = 0; index < count; ++index) task(argument, index);
    };
    return {&table, tensors};
  }
};

/// False if the answer equals `idle`. Throws Failed if it is the tolerance that lets `idle` pass.
bool refuses(Subject idle, const Comparison& comparison, const TensorSpec& output) {
  if (!comparison.would_pass(idle)) return true;
  const double distance = comparison.distance_from(idle);
  if (distance == 0) return false;
  const bool is_zeros = idle == Subject::zeros;
  throw Failed(fmt::format(
      "{}: tolerance: {} would pass, as no element of {} {} {:.3g}; make the tolerance smaller "
      "than that, or choose a `fill` that gives larger {}",
      output.tolerance ? output.tolerance->at : output.at,
      is_zeros ? "an output of zeros" : "a kernel that does nothing", output.name,
      is_zeros ? "is larger than" : "changes by more than", distance,
      is_zeros ? "answers" : "changes"));
}

void warn_of_fixed_inputs(const ProblemSpec& spec) {
  bool has_input = false;
  for (const TensorSpec& tensor : spec.tensors) {
    if (tensor.role == ASSAY_ROLE_OUT) continue;
    if (tensor.fill.is_random || tensor.fill.vary > 0) return;
    has_input = true;
  }
  if (!has_input) return;
  warn(std::ranges::any_of(spec.tensors, [](const auto& each) { return each.fill.is_structured; })
           ? "no input varies, so a kernel that returns a cached answer would pass; add "
             "\"u64:seed\" to the `args` of a generator"
           : "every input is a constant or a file, so a kernel that returns a cached answer would "
             "pass; add `vary: 10%` to a floating-point fill, or make one uniform");
}

/// The types of the two largest inputs, or 0, apart from scales of f8e8m0.
std::array<assay_dtype, 2> operand_types(const ProblemSpec& spec) {
  std::vector<Tensor> inputs;
  for (const Tensor& tensor : spec.tensors) {
    if (tensor.role != ASSAY_ROLE_OUT && tensor.dtype != ASSAY_F8E8M0) inputs.push_back(tensor);
  }
  std::ranges::stable_sort(inputs, std::greater(), element_count);
  inputs.resize(2);
  return {inputs[0].dtype, inputs[1].dtype};
}

/// Units of 8 or 4 bits need two such operands. Otherwise it is the narrowest of the other floats.
assay_dtype arithmetic_of(const ProblemSpec& spec) {
  const auto has_units = [](assay_dtype type) {
    return type != 0 && type != ASSAY_U8 && is_narrow(type);
  };
  if (const auto [one, other] = operand_types(spec); has_units(one) && has_units(other))
    return dtype_bits(other) > dtype_bits(one) ? other : one;
  std::optional<assay_dtype> narrowest;
  for (const TensorSpec& tensor : spec.tensors) {
    const assay_dtype type = tensor.is_tf32 ? ASSAY_TF32 : tensor.dtype;
    if (is_integer(type) || is_narrow(type)) continue;
    if (!narrowest || dtype_bits(type) < dtype_bits(*narrowest)) narrowest = type;
  }
  return narrowest.value_or(ASSAY_F32);
}

/// The tolerance of an output that states none. It has room for sums of some thousands of terms,
/// and still shows TF32 or f16 in place of f32. Long sums of fp8 products may be on matrix units
/// that keep 13 bits.
double default_share(const ProblemSpec& spec, assay_dtype arithmetic, const Tensor& output) {
  const auto is_fp8 = [](assay_dtype type) { return type == ASSAY_F8E4M3 || type == ASSAY_F8E5M2; };
  const bool sums_fp8 =
      std::ranges::all_of(operand_types(spec), is_fp8) && spec.flops / 64 >= element_count(output);
  return sums_fp8 ? 64 * 0x1p-13 : 256 * precision_of(computed_in(arithmetic)).roundoff;
}

class OwnProblem : public Problem {
 public:
  OwnProblem(ProblemSpec spec, Reference& reference)
      : spec_(std::move(spec)), reference_(reference), patterns_(patterns_of(spec_)) {
    for (const Tensor& tensor : spec_.tensors) {
      tensors.push_back(tensor);
      if (tensor.role != ASSAY_ROLE_OUT) read_bytes += dense_bytes(packed_tensor(tensor));
      if (tensor.role != ASSAY_ROLE_IN) write_bytes += dense_bytes(packed_tensor(tensor));
      has_reals_ |= is_floating(tensor.dtype);
    }
    arithmetic = arithmetic_of(spec_);
    if (spec_.bytes) {
      write_bytes = std::min(write_bytes, *spec_.bytes);
      read_bytes = *spec_.bytes - write_bytes;
    }
    flops = spec_.flops;
    patterns = patterns_.size();
    knows_answer = spec_.reference != nullptr || spec_.check != nullptr;
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    inputs_.fill(pattern_to_make(pattern, seed), seed, into);
  }

  bool may_mix(size_t tensor) const override { return !spec_.tensors[tensor].fill.is_structured; }
  Value derived() const override { return spec_.derived; }

  Checked check(const Evidence& evidence) const override {
    // Once is enough: what fails one check is wrong. A later answer may be small by chance.
    const bool is_first = evidence.pattern() == 0 && !std::exchange(has_checked_judges_, true);
    if (is_first) warn_of_fixed_inputs(spec_);
    if (spec_.check != nullptr) call_check(evidence, is_first);
    const auto is_compared = [&](const TensorSpec& tensor) { return is_left_to_reference(tensor); };
    if (std::ranges::none_of(spec_.tensors, is_compared)) {
      const Pattern& pattern = pattern_given(evidence);
      return {pattern.is_stress() ? pattern.name() : "by the workload's check"};
    }
    Checked checked = compare_outputs(evidence, is_first);
    if (spec_.check != nullptr) checked.coverage += ", and by the workload's check";
    return checked;
  }

 private:
  static constexpr uint64_t enough_for_a_median = 9;

  bool is_left_to_reference(const Tensor& tensor) const {
    return tensor.role != ASSAY_ROLE_IN &&
           (spec_.check == nullptr || !spec_.check->takes(tensor.name));
  }

  void call_check(const Evidence& evidence, bool is_first) const {
    const CheckFunction check(spec_, evidence);
    if (is_first) check.require_poison_refused();
    if (!check.refusal()) return;
    if (spec_.reference != nullptr) check.require_accepted(*reference_.answer(spec_, evidence));
    throw Wrong(*check.refusal() + stress_hint(pattern_given(evidence)));
  }

  const Pattern& pattern_given(const Evidence& evidence) const {
    return patterns_.at(dropped_.contains(evidence.pattern()) ? 0 : evidence.pattern());
  }

  Checked compare_outputs(const Evidence& evidence, bool is_first) const {
    const auto answer = reference_.answer(spec_, evidence);
    if (is_first) require_idle_kernel_to_fail(evidence, *answer);
    const Pattern& wanted = patterns_.at(evidence.pattern());
    const bool is_dropped = dropped_.contains(evidence.pattern());
    const Pattern& pattern = pattern_given(evidence);
    Checked checked{pattern.is_stress() ? pattern.name() : "every element"};
    if (is_dropped) checked.coverage = "no " + wanted.name() + ", which the reference cannot take";
    for (const auto& [index, right] : *answer) {
      if (!is_left_to_reference(tensors[index])) continue;
      try {
        const Checked one = compare(evidence, pattern, index, right, checked.coverage);
        checked.error_of_bound = std::max(checked.error_of_bound, one.error_of_bound);
        checked.rms_error = std::max(checked.rms_error, one.rms_error);
      } catch (const WrongElement& wrong) {
        const std::string more = evidence.rms_tolerance() > 0 ? "" : hint(pattern, index);
        throw WrongElement(wrong.tensor, wrong.index, wrong.what() + more, wrong.expected);
      }
    }
    return checked;
  }

  Comparison comparison_of(const Evidence& evidence, size_t index, const WideTensor& right) const {
    return {evidence, index, spec_.tensors[index], right,
            default_share(spec_, arithmetic, tensors[index])};
  }

  /// A stress pattern that the reference cannot take is replaced by the plain one, before any
  /// kernel sees it. The first of the threads that fill finds that out, and the others wait.
  const Pattern& pattern_to_make(uint64_t index, uint64_t seed) const {
    const Pattern& pattern = patterns_.at(index);
    if (!pattern.is_stress() || spec_.reference == nullptr) return pattern;
    const std::lock_guard lock(trying_);
    if (!tried_seeds_.contains(index) || tried_seeds_[index] != seed) {
      dropped_.erase(index);
      TrialInputs inputs{inputs_, pattern, seed};
      if (!reference_.can_take(spec_, inputs.evidence(tensors))) dropped_.insert(index);
      tried_seeds_[index] = seed;
    }
    return dropped_.contains(index) ? patterns_.front() : pattern;
  }

  /// The allowances that need more calls of the reference are worked out only for an output that
  /// would be wrong without them.
  Checked compare(const Evidence& evidence, const Pattern& pattern, size_t index,
                  const WideTensor& right, std::string& coverage) const {
    const TensorSpec& output = spec_.tensors[index];
    const bool is_real = is_floating(output.dtype);
    Comparison comparison = comparison_of(evidence, index, right);
    if (pattern.is_stress())
      comparison.allow_all_but_gross_errors(pattern.kind == Pattern::Kind::tiny);
    try {
      return comparison.check();
    } catch (const WrongElement&) {
      // These answers may be no guide to the usual ones: a sum can be near zero by chance.
      const bool are_few = !output.tolerance && element_count(output) < enough_for_a_median;
      if (is_real && (are_few || pattern.is_stress()))
        comparison.take_usual(usual_on_plain_inputs(index));
    }
    // Integers are exact, unless the kernel may have worked them out from large ones as reals.
    const bool may_round =
        is_real ? pattern.is_stress()
                : pattern.kind == Pattern::Kind::full_range && (has_reals_ || output.tolerance);
    if (may_round && !comparison.would_pass(Subject::output)) {
      const auto changed_answer = [&](const InputChange& change) {
        const auto answer = reference_.try_answer(spec_, evidence, change);
        return answer ? answer->at(index).values() : std::vector<double>();
      };
      if (comparison.allow_errors(errors_from_rounding(spec_, pattern, computed_in(arithmetic),
                                                       right.values(), changed_answer))) {
        coverage = pattern.name() + ", loosely, as the reference is ill-conditioned on them";
      }
    }
    return comparison.check();
  }

  double usual_on_plain_inputs(size_t index) const {
    std::vector<double> values;
    for (uint64_t seed = 0; values.size() < enough_for_a_median; ++seed) {
      TrialInputs inputs{inputs_, patterns_.front(), seed};
      const auto answer = reference_.answer(spec_, inputs.evidence(tensors));
      const std::span more = answer->at(index).as<double>();
      values.insert(values.end(), more.begin(), more.end());
    }
    return usual_magnitude(values);
  }

  std::string stress_hint(const Pattern& pattern) const {
    if (!pattern.is_stress()) return "";
    Words names;
    for (const size_t input : pattern.tensors) names.emplace_back(tensors[input].name);
    return fmt::format(" (with {} in {}, for which the workload states no `fill`)", pattern.name(),
                       join(names, " and "));
  }

  /// The default that bears on a wrong element of this output, if the suite left one in place.
  std::string hint(const Pattern& pattern, size_t index) const {
    if (pattern.is_stress()) return stress_hint(pattern);
    const bool is_default = !spec_.tensors[index].tolerance && is_floating(tensors[index].dtype);
    return is_default ? " (the workload states no `tolerance`)" : "";
  }

  /// Throws Failed if a kernel that does no work would pass. One output among several may well be
  /// all zeros, as a count of errors is; and one element may well be left alone, as by a sort.
  void require_idle_kernel_to_fail(const Evidence& evidence, const Answer& answer) const {
    bool would_fail = spec_.check != nullptr;
    for (const auto& [index, right] : answer) {
      const TensorSpec& output = spec_.tensors[index];
      if (!is_left_to_reference(output)) continue;
      const Comparison comparison = comparison_of(evidence, index, right);
      const bool must_change = output.role == ASSAY_ROLE_IN_OUT && element_count(output) > 1;
      would_fail |= refuses(Subject::zeros, comparison, output) &&
                    (!must_change || refuses(Subject::input, comparison, output));
    }
    if (would_fail) return;
    throw Failed(spec_.reference->at +
                 ": on these inputs the reference gives only zeros, or leaves its outputs as they "
                 "were, so a kernel that does no work would pass; correct the reference, or choose "
                 "another `fill`");
  }

  ProblemSpec spec_;
  InputMaker inputs_{spec_};
  Reference& reference_;
  std::vector<Pattern> patterns_;
  bool has_reals_ = false;
  mutable std::mutex trying_;
  mutable std::map<uint64_t, uint64_t> tried_seeds_;  ///< The latest, for each stress pattern.
  mutable std::set<uint64_t> dropped_;                ///< With that seed.
  mutable bool has_checked_judges_ = false;
};

}  // namespace

std::unique_ptr<Problem> make_problem(ProblemSpec spec, Reference& reference) {
  return std::make_unique<OwnProblem>(std::move(spec), reference);
}

}  // namespace assay::own
