#include "host/verify/checker.hpp"

#include <algorithm>

namespace assay::host {
namespace {

/// How many elements are sure to lie back to back, from any multiple of that number on.
uint64_t run_length(const Tensor& tensor) {
  uint64_t length = 1;
  for (uint64_t axis = tensor.rank; axis-- > 0 && tensor.strides[axis] == length;)
    length *= tensor.sizes[axis];
  return length;
}

}  // namespace

uint64_t elements_in(const PosedProblem& problem) {
  uint64_t elements = 0;
  for (const Tensor& tensor : problem.tensors()) elements += element_count(tensor);
  return elements;
}

bool is_small(const PosedProblem& problem) {
  return elements_in(problem) <= 1 << 19 && problem.table().flops <= 1 << 26;
}

Checker::Checker(Subject subject, uint64_t seed, double rms_tolerance)
    : subject_(std::move(subject)),
      samples_(~seed),
      inputs_(subject_.problem, 0, seed),
      rms_tolerance_(rms_tolerance) {}

void Checker::load(Inputs inputs) {
  subject_.begin_step("making inputs");
  poison_outputs();
  write_inputs(std::move(inputs));
}

void Checker::write_inputs(Inputs inputs) {
  subject_.begin_step("making inputs");
  inputs_ = std::move(inputs);
  for (size_t tensor = 0; tensor < subject_.tensors.size(); ++tensor) {
    if (is_input(subject_.tensors[tensor].tensor())) write_input(tensor);
  }
  subject_.operation.repack();
}

void Checker::write_inputs_in_pieces(Inputs inputs, uint64_t piece_bytes,
                                     const std::function<void()>& between) {
  inputs_ = std::move(inputs);
  std::vector<std::byte> room(std::max<uint64_t>(piece_bytes, sizeof(double)));
  for (const GuardedTensor& each : subject_.tensors) {
    if (!is_input(each.tensor())) continue;
    const uint64_t width = dtype_bytes(each.tensor().dtype);
    const uint64_t length = run_length(each.tensor());
    for (uint64_t first = 0; first < element_count(each.tensor());) {
      const uint64_t count = std::min(room.size() / width, length - first % length);
      const auto piece = std::span(room).first(count * width);
      inputs_.make(each.index(), first, piece);
      each.write_element(first, piece);
      between();
      first += count;
    }
  }
}

void Checker::apply(std::vector<Edit> edits) {
  for (Edit& edit : edits) {
    subject_.tensors[edit.tensor].write_element(edit.index, edit.element());
    inputs_.apply(std::move(edit));
  }
}

void Checker::write_input(size_t tensor) const {
  subject_.tensors[tensor].write(
      [&](uint64_t first, std::span<std::byte> to) { inputs_.make(tensor, first, to); });
}

void Checker::poison_outputs() {
  for (const GuardedTensor& each : subject_.tensors) {
    if (!is_input(each.tensor())) poison(each, poisonings_);
  }
  ++poisonings_;
}

bool Checker::has_in_out() const {
  return std::ranges::any_of(subject_.problem.tensors(),
                             [](const Tensor& tensor) { return tensor.role == ASSAY_ROLE_IN_OUT; });
}

void Checker::restore() const {
  for (size_t tensor = 0; tensor < subject_.tensors.size(); ++tensor) {
    if (subject_.tensors[tensor].tensor().role == ASSAY_ROLE_IN_OUT) write_input(tensor);
  }
}

void Checker::check(const std::string& when, Look look, const Suspects& suspects) {
  subject_.begin_step("checking the answer");
  subject_.operation.collect();
  const Value said = with_dump(subject_.tensors, when, [&] {
    if (look == Look::inputs_too || is_small(subject_.problem)) {
      inspect_inputs(subject_.tensors, inputs_);
    }
    auto nan = inspect_outputs(subject_.tensors);
    // The workload is asked even so: it fails if the NaN is the fault of its own reference.
    try {
      ++checks_;
      const uint64_t seed = samples_.below(UINT64_MAX);
      Value passed =
          ask_workload(subject_.problem, subject_.tensors, inputs_, seed, suspects, rms_tolerance_);
      if (!nan) return passed;
    } catch (const WrongAt& wrong) {
      if (!nan) throw;
      if (wrong.tensor == nan->tensor && wrong.index == nan->index) nan->expected = wrong.expected;
    } catch (const Wrong&) {
      if (!nan) throw;
    }
    throw WrongAt(*nan);
  });
  if (said.has("selects")) selects_ = said["selects"];
  if (said.has("coverage")) add_once(coverage_, said["coverage"].text());
  if (said.has("error_of_bound")) {
    error_of_bound_ = std::max(error_of_bound_.value_or(0), said["error_of_bound"].real());
  }
  if (said.has("rms_error")) {
    rms_error_ = std::max(rms_error_.value_or(0), said["rms_error"].real());
  } else if (rms_tolerance_ > 0) {
    throw Failed(
        "the workload cannot apply an rms tolerance, which is for floating-point outputs that are "
        "compared with a reference; remove the solution's `tolerance`");
  }
}

}  // namespace assay::host
