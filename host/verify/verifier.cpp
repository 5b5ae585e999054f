#include "host/verify/verifier.hpp"

#include <algorithm>

#include "host/system/clock.hpp"
#include "host/system/record.hpp"
#include "host/verify/decoys.hpp"

namespace assay::host {
namespace {

uint64_t elements_in(const PosedProblem& problem) {
  uint64_t elements = 0;
  for (const Tensor& tensor : problem.tensors()) elements += element_count(tensor);
  return elements;
}

/// Whether a run and a check cost so little that there may be more of them.
bool is_small(const PosedProblem& problem) {
  return elements_in(problem) <= 1 << 19 && problem.table().flops <= 1 << 26;
}

/// Changing inputs one at a time shows a solution that watches some of them and not the others.
/// Watching a whole input saves time only where the work is much more than reading it.
size_t groups_to_change(const PosedProblem& problem) {
  return is_small(problem) || problem.table().flops / 16 > elements_in(problem) ? 5 : 1;
}

/// Runs `look`, and adds `when` and a dump to what it finds.
template <class Look>
auto with_dump(const GuardedTensors& tensors, const std::string& when, const Look& look) {
  try {
    return look();
  } catch (const WrongAt& wrong) {
    throw WrongAnswer(when + wrong.what(), dump_around(tensors, wrong));
  } catch (const Wrong& wrong) {
    throw WrongAnswer(when + wrong.what(), Value::List{});
  }
}

}  // namespace

Verifier::Verifier(Subject subject, uint64_t seed, bool enabled)
    : subject_(std::move(subject)),
      seed_(seed),
      enabled_(enabled && subject_.problem.table().check != nullptr),
      inputs_(subject_.problem, 0, seed) {}

void Verifier::before_timing() {
  for (uint64_t pattern = enabled_ ? patterns() : 1; pattern-- > 0;) {
    load(first_inputs(pattern));
    subject_.run();
    if (enabled_) check("", checks_ == 0 ? Look::inputs_too : Look::outputs);
  }
  if (enabled_) poison_outputs();
}

void Verifier::between_timings() {
  if (!enabled_) return;
  check("while running: ", Look::inputs_too);
  if (inputs_ == first_inputs()) {
    poison_outputs();
  } else {
    load(first_inputs());
  }
}

void Verifier::after_timing() {
  if (!enabled_) return;
  check("after timing: ", Look::inputs_too);
  check_with_a_few_changes(groups_to_change(subject_.problem));
  check_with_decoys();

  load(Inputs(subject_.problem, patterns() - 1, derive_seed(seed_, 1)));
  subject_.run();
  check("with new inputs after timing: ", Look::outputs);
  // On random inputs, a few changed terms can hide within a long sum's bound.
  if (patterns() > 1) check_with_a_few_changes(1);
}

uint64_t Verifier::checksum() const {
  return with_dump(subject_.tensors, "", [&] { return checksum_of_outputs(subject_.tensors); });
}

bool Verifier::has_in_out() const {
  const auto& tensors = subject_.problem.tensors();
  return std::any_of(tensors.begin(), tensors.end(),
                     [](const Tensor& tensor) { return tensor.role == ASSAY_ROLE_IN_OUT; });
}

void Verifier::restore() const {
  for (size_t tensor = 0; tensor < subject_.tensors.size(); ++tensor) {
    if (subject_.tensors[tensor].tensor().role == ASSAY_ROLE_IN_OUT) write_input(tensor);
  }
}

Value Verifier::validation() const {
  if (!enabled_) return Value::Map{{"verdict", "not_run"}};
  return Value::Map{{"verdict", "passed"},
                    {"checks", checks_},
                    {"coverage", join(coverage_, "; ")},
                    {"error_of_bound", to_value(error_of_bound_)}};
}

Inputs Verifier::first_inputs(uint64_t pattern) const {
  return {subject_.problem, pattern, derive_seed(seed_, 0)};
}

void Verifier::load(Inputs inputs) {
  subject_.begin_step("making inputs");
  inputs_ = std::move(inputs);
  for (size_t tensor = 0; tensor < subject_.tensors.size(); ++tensor) {
    if (is_input(subject_.tensors[tensor].tensor())) write_input(tensor);
  }
  poison_outputs();
  subject_.operation.repack();
}

void Verifier::write_input(size_t tensor) const {
  subject_.tensors[tensor].write(
      [&](uint64_t first, std::span<std::byte> to) { inputs_.make(tensor, first, to); });
}

void Verifier::poison_outputs() {
  for (const GuardedTensor& each : subject_.tensors) {
    if (!is_input(each.tensor())) poison(each, poisonings_);
  }
  ++poisonings_;
}

void Verifier::check_with_a_few_changes(size_t groups) {
  std::vector<size_t> inputs;
  for (const GuardedTensor& each : subject_.tensors) {
    if (is_input(each.tensor())) inputs.push_back(each.index());
  }
  for (size_t group = 0; group < groups; ++group) {
    subject_.begin_step("making inputs");
    bool changed = false;
    for (size_t at = group; at < inputs.size(); at += groups) {
      if (change_a_few(inputs[at])) changed = true;
    }
    if (!changed) continue;
    restore();
    subject_.operation.repack();
    subject_.run();
    check("with a few inputs changed and the old output left in place: ", Look::outputs);
  }
}

bool Verifier::change_a_few(size_t tensor) {
  inputs_.change_a_few(tensor);
  std::vector<std::byte> element(dtype_bytes(subject_.tensors[tensor].tensor().dtype));
  for (const uint64_t index : inputs_.changed(tensor)) {
    inputs_.make(tensor, index, element);
    subject_.tensors[tensor].write_element(index, element);
  }
  return !inputs_.changed(tensor).empty();
}

/// Once with each sign; a quick operation goes on, which shows one that skips a call in many.
void Verifier::check_with_decoys() {
  const std::string when = "with the same inputs and a few wrong outputs: ";
  const uint64_t runs = is_small(subject_.problem) ? 16 : 2;
  const auto enough = Clock::now() + std::chrono::milliseconds(250);
  for (uint64_t run = 0; run < runs && (run < 2 || Clock::now() < enough); ++run) {
    subject_.begin_step("making inputs");
    restore();
    const Decoys decoys(subject_.tensors, derive_seed(seed_, 2 + run), run % 2 == 1);
    subject_.run();
    const auto survivor = decoys.survivor();
    if (!survivor) continue;
    // An integer output may carry state from one operation to the next; the workload knows.
    if (!has_nan(subject_.tensors[survivor->tensor].tensor().dtype)) {
      check(when, Look::outputs);
      continue;
    }
    throw WrongAnswer(when + survivor->what(), dump_around(subject_.tensors, *survivor));
  }
}

void Verifier::check(const std::string& when, Look look) {
  subject_.begin_step("checking the answer");
  const Value said = with_dump(subject_.tensors, when, [&] {
    if (look == Look::inputs_too || is_small(subject_.problem)) {
      inspect_inputs(subject_.tensors, inputs_);
    }
    const auto nan = inspect_outputs(subject_.tensors);
    // The workload is asked even so: it fails if the NaN is the fault of its own reference.
    try {
      const uint64_t seed = derive_seed(~seed_, checks_++);
      Value passed = ask_workload(subject_.problem, subject_.tensors, inputs_, seed);
      if (!nan) return passed;
    } catch (const Wrong&) {
      if (!nan) throw;
    }
    throw WrongAt(*nan);
  });
  if (said.has("coverage")) add_once(coverage_, said["coverage"].text());
  if (said.has("error_of_bound")) {
    error_of_bound_ = std::max(error_of_bound_.value_or(0), said["error_of_bound"].real());
  }
}

uint64_t Verifier::patterns() const {
  return std::max<uint64_t>(subject_.problem.table().patterns, 1);
}

}  // namespace assay::host
