// Running the user's reference, and holding it to account before any kernel is held to it.
#pragma once

#include <map>

#include <assay/text.hpp>
#include <assay/workload.hpp>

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
  ReferenceRun(const native::Module& module, const Form& form, const Evidence& evidence)
      : module_(module), form_(form), evidence_(evidence) {}

  Answer answer() const {
    require_room();
    Answer answer = call(WideTensor::blank);
    for (const auto& [index, output] : answer) {
      if (is_floating(form_.tensors[index].dtype)) require_numbers(index, output);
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
    if (needed < memory) return;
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
    std::vector<uint64_t> words = reference.scalars;
    for (size_t at = 0; at < words.size(); ++at) {
      const native::Arg& arg = reference.call.args[at];
      if (arg.is_scalar()) continue;
      const auto index = static_cast<size_t>(
          std::ranges::find(form_.tensors, arg.text, &OwnTensor::name) - form_.tensors.begin());
      if (!given.contains(index)) given.emplace(index, prepare(index, integers_start_as));
      words[at] = native::word_of(given.at(index).bytes().data());
    }

    try {
      const native::FloatingPointState kept;
      module_.bind(0, words)();
    } catch (const std::exception& error) {
      blame(std::string("threw an exception: ") + error.what());
    }
    for (const auto& [index, tensor] : given) {
      if (!tensor.has_whole_margins()) blame("wrote outside " + form_.tensors[index].name);
    }
    std::erase_if(
        given, [&](const auto& each) { return form_.tensors[each.first].role == ASSAY_ROLE_IN; });
    return given;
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
};

/// A workload's reference, compiled when it is first needed. Every case of a problem is checked on
/// the same few sets of inputs, and a reference is slow, so it keeps the last problem's answers.
class Reference {
 public:
  std::shared_ptr<const Answer> answer(const Form& form, const Value& params,
                                       const Evidence& evidence) {
    if (!(params == params_)) {
      params_ = params;
      answers_.clear();
      kept_bytes_ = 0;
    }
    const std::vector<size_t> key = hash_inputs(form, evidence);
    if (const auto kept = answers_.find(key); kept != answers_.end()) return kept->second;

    auto answer = std::make_shared<const Answer>(ReferenceRun(load(form), form, evidence).answer());
    uint64_t bytes = 0;
    for (const auto& output : *answer) bytes += output.second.bytes().size();
    if (kept_bytes_ + bytes <= most_kept_bytes && answers_.size() < most_kept) {
      kept_bytes_ += bytes;
      answers_.emplace(key, answer);
    }
    return answer;
  }

 private:
  static constexpr uint64_t most_kept_bytes = 256 << 20;
  static constexpr size_t most_kept = 32;

  const native::Module& load(const Form& form) {
    const ReferenceCall& reference = *form.reference;
    try {
      if (!module_) module_.emplace(reference.code, std::vector{reference.call});
    } catch (const Error& error) {
      throw_for(error.status(), fmt::format("{}: the reference: {}", reference.at, error.what()));
    }
    return *module_;
  }

  static std::vector<size_t> hash_inputs(const Form& form, const Evidence& evidence) {
    std::vector<size_t> hashes;
    for (size_t index = 0; index < form.tensors.size(); ++index) {
      const Tensor& tensor = evidence.tensor(index);
      if (tensor.role == ASSAY_ROLE_OUT) continue;
      const size_t start = hashes.size();
      hashes.resize(start + ceil_div(element_count(tensor), chunk_elements));
      for_each_chunk(evidence, index, [&](uint64_t first, uint64_t count) {
        std::vector<char> bytes(count * dtype_bytes(tensor.dtype));
        evidence.raw_input(index, first, count, bytes.data());
        hashes[start + first / chunk_elements] =
            std::hash<std::string_view>()({bytes.data(), bytes.size()});
      });
    }
    return hashes;
  }

  std::optional<native::Module> module_;
  Value params_;
  std::map<std::vector<size_t>, std::shared_ptr<const Answer>> answers_;
  uint64_t kept_bytes_ = 0;
};

}  // namespace assay::own
