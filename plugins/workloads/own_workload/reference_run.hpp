// Running the user's reference, and holding it to account before any kernel is held to it.
#pragma once

#include <map>

#include <assay/workload.hpp>

#include "child_process.hpp"
#include "common/text.hpp"
#include "form.hpp"
#include "native_code/module.hpp"
#include "wide_tensor.hpp"

namespace assay::own {

/// The outputs, by their places among the tensors.
using Answer = std::map<size_t, WideTensor>;

/// Calls `task(first, count)` for each chunk of a tensor, on all the CPUs.
template <class Task>
void for_each_chunk(const Evidence& evidence, size_t tensor, const Task& task) {
  const uint64_t elements = element_count(evidence.tensor(tensor));
  evidence.parallel(ceil_div(elements, chunk_elements), [&](uint64_t chunk) {
    const uint64_t first = chunk * chunk_elements;
    task(first, std::min(chunk_elements, elements - first));
  });
}

/// One call of the reference. What is wrong with it is thrown as Failed, as no kernel is to blame.
class ReferenceRun {
 public:
  /// With a `trial_limit` it is a trial: it runs in a child process, for at most that long, and its
  /// answers must fit their types.
  ReferenceRun(const native::Module& module, const Form& form, const Evidence& evidence,
               std::optional<std::chrono::seconds> trial_limit = {})
      : module_(module), form_(form), evidence_(evidence), trial_limit_(trial_limit) {}

  Answer answer() const {
    require_room();
    Answer answer = call(WideTensor::blank);
    for (const auto& [index, output] : answer) {
      if (!is_floating(form_.tensors[index].dtype)) continue;
      require_numbers(index, output);
      if (trial_limit_) require_range(index, output);
    }
    // No integer stands for "unwritten", but what is written is the same whatever lay there before.
    const auto is_integer_output = [](const OwnTensor& tensor) {
      return tensor.role == ASSAY_ROLE_OUT && !is_floating(tensor.dtype);
    };
    if (std::ranges::none_of(form_.tensors, is_integer_output)) return answer;
    for (const auto& [index, again] : call(std::byte{})) {
      if (is_integer_output(form_.tensors[index])) require_same(index, answer.at(index), again);
    }
    return answer;
  }

 private:
  [[noreturn]] void blame(const std::string& fault) const {
    throw Failed(fmt::format("{}: the reference is at fault, and no kernel can be checked: {} {}",
                             form_.reference->at, form_.reference->call.entry, fault));
  }

  void require_room() const {
    double needed = 0;
    for (size_t index = 0; index < form_.tensors.size(); ++index) {
      const Tensor& tensor = evidence_.tensor(index);
      needed += static_cast<double>(element_count(tensor) * WideTensor::width_of(tensor.dtype));
    }
    const auto memory = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    if (needed * (trial_limit_ ? 4 : 1) < memory) return;  // A trial has copies, and can be spared.
    throw Failed(fmt::format(
        "{}: the reference's tensors need {}, more than the host's memory; check a smaller "
        "problem, and time this one with `verify: false`",
        form_.reference->at, bytes_text(static_cast<uint64_t>(needed))));
  }

  WideTensor prepare(size_t index, std::byte integers_start_as) const {
    const Tensor& tensor = evidence_.tensor(index);
    WideTensor wide(tensor);
    if (tensor.role == ASSAY_ROLE_OUT) {
      if (!is_floating(tensor.dtype)) std::ranges::fill(wide.bytes(), integers_start_as);
      return wide;
    }
    for_each_chunk(evidence_, index, [&](uint64_t first, uint64_t count) {
      if (is_floating(tensor.dtype)) {
        evidence_.input(index, first, wide.as<double>().subspan(first, count));
      } else {
        evidence_.raw_input(index, first, count, &wide.bytes()[first * dtype_bytes(tensor.dtype)]);
      }
    });
    return wide;
  }

  Answer call(std::byte integers_start_as) const {
    const ReferenceCall& reference = *form_.reference;
    Answer given;
    std::map<size_t, FencedCopy> fenced;
    std::vector<uint64_t> words = reference.scalars;
    for (size_t at = 0; at < words.size(); ++at) {
      const native::Arg& arg = reference.call.args[at];
      if (arg.is_scalar()) continue;
      const auto index = static_cast<size_t>(
          std::ranges::find(form_.tensors, arg.text, &OwnTensor::name) - form_.tensors.begin());
      if (!given.contains(index)) given.emplace(index, prepare(index, integers_start_as));
      std::span bytes = given.at(index).bytes();
      if (trial_limit_) bytes = fenced.try_emplace(index, bytes).first->second.bytes();
      words[at] = native::word_of(bytes.data());
    }

    invoke(module_.bind(0, words));
    for (const auto& [index, copy] : fenced) {
      if (form_.tensors[index].role == ASSAY_ROLE_IN) continue;
      std::ranges::copy(copy.bytes(), given.at(index).bytes().begin());
    }
    for (const auto& [index, tensor] : given) {
      if (!tensor.has_whole_margins()) blame("wrote outside " + form_.tensors[index].name);
    }
    std::erase_if(
        given, [&](const auto& each) { return form_.tensors[each.first].role == ASSAY_ROLE_IN; });
    return given;
  }

  void invoke(const native::BoundCall& bound) const {
    if (trial_limit_) {
      if (!returns_in_child(bound, *trial_limit_)) blame("did not return");
      return;
    }
    try {
      const native::FloatingPointState kept;
      bound();
    } catch (const std::exception& error) {
      blame(std::string("threw an exception: ") + error.what());
    }
  }

  void require_range(size_t index, const WideTensor& output) const {
    const auto overflows = [largest =
                                precision_of(form_.tensors[index].dtype).largest](double value) {
      return std::isfinite(value) && std::abs(value) > largest;
    };
    if (std::ranges::any_of(output.as<double>(), overflows)) blame("gave too large an answer");
  }

  void require_numbers(size_t index, const WideTensor& output) const {
    const auto is_nan = [](double value) { return std::isnan(value); };
    const std::span values = output.as<double>();
    const auto first = std::ranges::find_if(values, is_nan);
    if (first == values.end()) return;
    const std::string element =
        element_name(evidence_.tensor(index), static_cast<uint64_t>(first - values.begin()));
    const std::string share = fmt::format("({} of {} elements are unwritten or NaN)",
                                          std::ranges::count_if(values, is_nan), values.size());
    if (std::bit_cast<uint64_t>(*first) == UINT64_MAX) {
      blame(
          fmt::format("left {} unwritten, or read it first {}. It must set every element, and "
                      "it gets floating tensors as double",
                      element, share));
    }
    blame(
        fmt::format("gave NaN for {} {}. Mend it, or keep `fill` within its domain; it gets "
                    "floating tensors as double",
                    element, share));
  }

  void require_same(size_t index, const WideTensor& once, const WideTensor& again) const {
    const auto differs = std::ranges::mismatch(once.bytes(), again.bytes()).in1;
    if (differs == once.bytes().end()) return;
    const Tensor& tensor = evidence_.tensor(index);
    const auto at = static_cast<uint64_t>(differs - once.bytes().begin());
    blame(fmt::format("left {} unwritten, or read it first. It must set every element",
                      element_name(tensor, at / dtype_bytes(tensor.dtype))));
  }

  const native::Module& module_;
  const Form& form_;
  const Evidence& evidence_;
  std::optional<std::chrono::seconds> trial_limit_;
};

}  // namespace assay::own
