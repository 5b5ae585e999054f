// A problem of a suite's own workload.
#pragma once

#include <assay/workload.hpp>

#include "comparison.hpp"
#include "form.hpp"
#include "inputs.hpp"
#include "reference.hpp"

namespace assay::own {

class OwnProblem : public Problem {
 public:
  /// `reference` must outlive it.
  OwnProblem(Form form, Value params, Reference& reference)
      : form_(std::move(form)), params_(std::move(params)), reference_(reference) {
    uint64_t narrowest = UINT64_MAX;
    for (const OwnTensor& own : form_.tensors) {
      const Tensor& tensor = tensors.emplace_back(laid_out(own));
      if (own.role != ASSAY_ROLE_OUT) read_bytes += dense_bytes(tensor);
      if (own.role != ASSAY_ROLE_IN) write_bytes += dense_bytes(tensor);
      if (own.fill.vary > 0) patterns = varied_pattern + 1;
      if (is_floating(own.dtype) && dtype_bytes(own.dtype) < narrowest) {
        narrowest = dtype_bytes(own.dtype);
        arithmetic = own.dtype;
      }
    }
    if (form_.bytes) {
      write_bytes = std::min(write_bytes, *form_.bytes);
      read_bytes = *form_.bytes - write_bytes;
    }
    flops = form_.flops;
    knows_answer = form_.reference.has_value();
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    fill_input(form_.tensors[into.tensor], pattern, seed, into);
  }

  Checked check(const Evidence& evidence) const override {
    const auto answer = reference_.answer(form_, params_, evidence);
    // Once is enough: what fails one check is wrong. A later answer may be small by chance.
    if (evidence.pattern() == 0 && !std::exchange(is_vetted_, true)) {
      require_telling(evidence, *answer);
      warn_of_fixed_inputs();
    }
    Checked checked{"every element"};
    for (const auto& [index, right] : *answer) {
      try {
        const double error = comparison_of(evidence, index, right).check().error_of_bound;
        checked.error_of_bound = std::max(checked.error_of_bound, error);
      } catch (const WrongElement& wrong) {
        const OwnTensor& own = form_.tensors[index];
        if (own.tolerance || !is_floating(own.dtype)) throw;
        throw WrongElement(wrong.tensor, wrong.index,
                           wrong.what() + std::string(" (the workload states no `tolerance`)"));
      }
    }
    return checked;
  }

 private:
  using Candidate = Comparison::Candidate;

  static Tensor laid_out(const OwnTensor& own) {
    Tensor tensor = make_tensor(own.name.c_str(), own.role, own.dtype, {});
    tensor.rank = own.sizes.size();
    for (uint64_t axis = tensor.rank, stride = 1; axis-- > 0; stride *= own.sizes[axis]) {
      tensor.sizes[axis] = own.sizes[axis];
      tensor.strides[axis] = stride;
    }
    return tensor;
  }

  Comparison comparison_of(const Evidence& evidence, size_t index, const WideTensor& right) const {
    return {evidence, index, form_.tensors[index], right, computed_in(arithmetic)};
  }

  /// Throws Failed if a kernel that does no work would pass. One output among several may well be
  /// all zeros, as a count of errors is; and one element may well be left alone, as by a sort.
  void require_telling(const Evidence& evidence, const Answer& answer) const {
    bool any_tells = false;
    for (const auto& [index, right] : answer) {
      const OwnTensor& own = form_.tensors[index];
      const Comparison comparison = comparison_of(evidence, index, right);
      const bool may_idle = own.role == ASSAY_ROLE_IN_OUT && element_count(tensors[index]) > 1;
      if (tells_from(Candidate::zeros, comparison, own) &&
          (!may_idle || tells_from(Candidate::input, comparison, own))) {
        any_tells = true;
      }
    }
    if (any_tells) return;
    throw Failed(fmt::format(
        "{}: on these inputs the reference gives only zeros, or leaves its outputs as they were, "
        "so "
        "a kernel that does no work would pass; mend the reference, or choose another `fill`",
        form_.reference->at));
  }

  /// False if the answer is that candidate. Throws Failed if it is the tolerance that hides it.
  static bool tells_from(Candidate idle, const Comparison& comparison, const OwnTensor& own) {
    if (!comparison.would_pass(idle)) return true;
    const double distance = comparison.distance_from(idle);
    if (distance == 0) return false;
    const bool is_zeros = idle == Candidate::zeros;
    throw Failed(fmt::format(
        "{}: tolerance: {} would pass, as no element of {} {} {:.3g}; make the tolerance smaller "
        "than that, or choose a `fill` that gives larger {}",
        own.tolerance ? own.tolerance->at : own.at,
        is_zeros ? "an output of zeros" : "a kernel that does nothing", own.name,
        is_zeros ? "is larger than" : "changes by more than", distance,
        is_zeros ? "answers" : "changes"));
  }

  void warn_of_fixed_inputs() const {
    const auto is_input = [](const OwnTensor& own) { return own.role != ASSAY_ROLE_OUT; };
    const auto changes = [&](const OwnTensor& own) {
      return is_input(own) && (own.fill.is_random() || own.fill.vary > 0);
    };
    if (std::ranges::none_of(form_.tensors, is_input) ||
        std::ranges::any_of(form_.tensors, changes))
      return;
    warn(
        "every input is a constant or a file, so a kernel that copies out an answer that it kept "
        "would pass; add `vary: 10%` to a floating-point fill, or make one uniform");
  }

  Form form_;
  Value params_;
  Reference& reference_;
  mutable bool is_vetted_ = false;
};

}  // namespace assay::own
