#include "check_function.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include <fmt/core.h>

#include "isolation.hpp"

namespace assay::own {
namespace {

/// NaN as a double, and -1 or the largest value as an integer.
constexpr std::byte poison_byte{0xff};

std::string describe_poison(const Tensor& tensor) {
  return is_floating(tensor.dtype)
             ? fmt::format(
                   "NaN in all of {}. Every comparison with NaN is false, so refuse an "
                   "element if !(error <= bound)",
                   tensor.name)
             : fmt::format(
                   "every bit set in all of {}. Test each element, and the range of an index",
                   tensor.name);
}

}  // namespace

CheckFunction::CheckFunction(const ProblemSpec& spec, const Evidence& evidence)
    : spec_(spec), function_(*spec.check), evidence_(evidence) {
  require_memory(function_, spec, 2);
  for (size_t index = 0; index < spec.tensors.size(); ++index) {
    const TensorSpec& tensor = spec.tensors[index];
    const bool is_output = tensor.role != ASSAY_ROLE_IN;
    const std::string input_name = tensor.name + std::string(is_output ? input_suffix : "");
    if (function_.takes(input_name))
      tensors_.emplace(input_name, tensor).first->second.read_input(evidence, index);
    if (!is_output || !function_.takes(tensor.name)) continue;
    tensors_.emplace(tensor.name, tensor).first->second.read_output(evidence, index);
    outputs_.push_back(index);
  }
  load_function(function_);
  const auto start = std::chrono::steady_clock::now();
  const std::optional<std::string> refusal = call({});
  trial_limit_ = std::chrono::ceil<std::chrono::seconds>(
      std::chrono::seconds(1) + 8 * (std::chrono::steady_clock::now() - start));
  if (refusal) refusal_ = fmt::format("the workload's check {} {}", function_.call.entry, *refusal);
}

std::optional<std::string> CheckFunction::call(const Change& change) const {
  std::map<std::string, FencedCopy> copies;
  for (const auto& [name, tensor] : tensors_) copies.try_emplace(name, tensor.bytes());
  for (const size_t index : outputs_) {
    if (change) change(index, copies.at(spec_.tensors[index].name).bytes());
  }
  const auto address_of = [&](const std::string& name) -> void* {
    return copies.at(name).bytes().data();
  };
  const BoundFunction bound = bind_function(function_, {spec_, spec_.params, address_of});

  struct Outcome {
    assay_status status;
    std::array<char, 8188> text;
  };
  const FencedCopy shared(std::array<std::byte, sizeof(Outcome)>{});
  auto& outcome = *reinterpret_cast<Outcome*>(shared.bytes().data());
  const auto task = [&] {
    try {
      if (const int64_t result = bound(); result != 0)
        throw Wrong(fmt::format("returned {}, and 0 means right", result));
    } catch (const Error& error) {
      outcome.status = error.status();
      std::string_view(error.what()).copy(outcome.text.data(), outcome.text.size() - 1);
    }
  };
  if (!returns_in_child(task, change ? std::optional(trial_limit_) : std::nullopt))
    return "crashed on this answer, as it may on an index that is out of range";
  if (outcome.status == ASSAY_OK) return std::nullopt;
  if (outcome.status != ASSAY_WRONG && !change)
    blame(function_, fmt::format("failed: {}", outcome.text.data()));
  return outcome.text.data();
}

WideTensor CheckFunction::input_of(size_t index) const {
  WideTensor input(spec_.tensors[index]);
  input.read_input(evidence_, index);
  return input;
}

void CheckFunction::require_poison_refused() const {
  const auto refuse = [&](size_t output) {
    blame(function_, fmt::format("accepts poison: it {}, which means right, with {}",
                                 function_.python ? "returns True or None" : "returns 0",
                                 describe_poison(spec_.tensors[output])));
  };
  if (!call([](size_t, std::span<std::byte> bytes) { std::ranges::fill(bytes, poison_byte); }))
    refuse(outputs_.front());
  require_idle_kernel_refused();
  if (refusal_ || outputs_.size() == 1) return;
  // The others are right, so this shows an output that the check takes and does not test.
  for (const size_t output : outputs_) {
    const std::span found = tensors_.at(spec_.tensors[output].name).bytes();
    if (std::ranges::count(found, poison_byte) == std::ssize(found)) continue;
    const auto poison = [&](size_t index, std::span<std::byte> bytes) {
      if (index == output) std::ranges::fill(bytes, poison_byte);
    };
    if (!call(poison)) refuse(output);
  }
}

/// Zeros may be right for integers alone: the first place is an argmax where all are tied.
void CheckFunction::require_idle_kernel_refused() const {
  const auto must_be_written = [&](size_t index) {
    const TensorSpec& output = spec_.tensors[index];
    return output.role == ASSAY_ROLE_OUT ? is_floating(output.dtype) : element_count(output) > 1;
  };
  const auto leave_idle = [&](size_t index, std::span<std::byte> bytes) {
    std::ranges::fill(bytes, std::byte{});
    if (spec_.tensors[index].role == ASSAY_ROLE_OUT) return;
    std::ranges::copy(input_of(index).bytes(), bytes.begin());
  };
  if (std::ranges::none_of(outputs_, must_be_written) || call(leave_idle)) return;
  blame(function_,
        "accepts outputs of zeros and unchanged in_out tensors, so a kernel that does no work "
        "would pass; make it stricter, or choose another `fill`");
}

void CheckFunction::require_accepted(const Answer& answer) const {
  // The reference may take an in-out tensor only to read it.
  const auto is_answered = [&](size_t index) {
    return answer.contains(index) &&
           (spec_.tensors[index].role == ASSAY_ROLE_OUT ||
            !std::ranges::equal(answer.at(index).bytes(), input_of(index).bytes()));
  };
  if (!std::ranges::all_of(outputs_, is_answered)) return;
  const auto use_answer = [&](size_t index, std::span<std::byte> bytes) {
    WideTensor rounded(spec_.tensors[index]);
    rounded.assign(answer.at(index).stored());
    std::ranges::copy(rounded.bytes(), bytes.begin());
  };
  if (call(use_answer)) {
    blame(function_,
          fmt::format("refuses the reference's answer too. It must return {} for a right one, and "
                      "it gets floating-point tensors as double",
                      function_.python ? "True" : "0"));
  }
}

}  // namespace assay::own
