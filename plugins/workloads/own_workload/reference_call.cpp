#include "reference_call.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

#include <assay/floating.hpp>

#include "common/text.hpp"
#include "isolation.hpp"

namespace assay::own {
namespace {

[[noreturn]] void blame_reference(const ProblemSpec& spec, const std::string& fault) {
  throw Failed(fmt::format("{}: the reference is at fault, and no kernel can be checked: {} {}",
                           spec.reference->at, spec.reference->call.entry, fault));
}

void require_memory(const ProblemSpec& spec, double copies) {
  double needed = 0;
  for (const Tensor& tensor : spec.tensors)
    needed += static_cast<double>(element_count(tensor) * dtype_bytes(wide_type(tensor.dtype)));
  const auto memory = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (needed * copies < memory) return;
  throw Failed(fmt::format(
      "{}: the reference's tensors need {}, more than the host's memory; check a smaller "
      "problem, and time this one with `verify: false`",
      spec.reference->at, bytes_text(static_cast<uint64_t>(needed))));
}

Answer call_once(const native::Module& module, const ProblemSpec& spec, const Evidence& evidence,
                 const Trial* trial, std::byte integers_start_as) {
  Answer given;
  std::map<size_t, FencedCopy> fenced;
  const auto address_of = [&](const std::string& name) {
    size_t index = 0;
    while (spec.tensors[index].name != name) ++index;
    const auto [place, is_new] = given.try_emplace(index, evidence, index, integers_start_as);
    if (trial == nullptr) return place->second.bytes().data();
    if (is_new && trial->change) trial->change(index, place->second);
    return fenced.try_emplace(index, place->second.bytes()).first->second.bytes().data();
  };
  std::vector<uint64_t> words;
  for (const native::Arg& arg : spec.reference->call.args) {
    words.push_back(arg.is_scalar() ? native::scalar_bits(arg, spec.params)
                                    : native::word_of(address_of(arg.text)));
  }

  const native::BoundCall bound = module.bind(0, words);
  if (trial != nullptr && !returns_in_child(bound, trial->limit))
    blame_reference(spec, "did not return");
  try {
    const native::FloatingPointState kept;
    if (trial == nullptr) bound();
  } catch (const std::exception& error) {
    blame_reference(spec, std::string("threw an exception: ") + error.what());
  }
  for (const auto& [index, tensor] : given) {
    if (!tensor.has_intact_guards())
      blame_reference(spec, std::string("wrote outside ") + spec.tensors[index].name);
  }
  std::erase_if(given,
                [&](const auto& each) { return spec.tensors[each.first].role == ASSAY_ROLE_IN; });
  for (auto& [index, output] : given) {
    if (trial != nullptr) std::ranges::copy(fenced.at(index).bytes(), output.bytes().begin());
  }
  return given;
}

void require_no_nan(const ProblemSpec& spec, const Tensor& tensor, const WideTensor& output) {
  const std::span values = output.as<double>();
  const uint64_t first = output.first_nan();
  if (first == values.size()) return;
  const std::string where = fmt::format(
      "({} of {} elements are unwritten or NaN)",
      std::ranges::count_if(values, [](double each) { return std::isnan(each); }), values.size());
  const std::string element = element_name(tensor, first);
  blame_reference(spec, (std::bit_cast<uint64_t>(values[first]) == UINT64_MAX
                             ? "left " + element + " unwritten, or read it first " + where +
                                   ". It must set every element"
                             : "gave NaN for " + element + " " + where +
                                   ". Correct it, or keep `fill` within its domain") +
                            "; it gets floating-point tensors as double");
}

}  // namespace

Answer call_reference(const native::Module& module, const ProblemSpec& spec,
                      const Evidence& evidence, const Trial* trial) {
  require_memory(spec, trial != nullptr ? 4 : 1);
  Answer answer = call_once(module, spec, evidence, trial, std::byte{0xff});
  std::optional<Answer> again;
  for (const auto& [index, output] : answer) {
    const Tensor& tensor = spec.tensors[index];
    if (is_floating(tensor.dtype)) {
      require_no_nan(spec, tensor, output);
      if (trial != nullptr && output.has_finite_above(precision_of(tensor.dtype).largest))
        blame_reference(spec, "gave too large an answer");
    } else if (tensor.role == ASSAY_ROLE_OUT) {
      // No integer stands for "unwritten", but what is written does not depend on what was there.
      if (!again) again = call_once(module, spec, evidence, trial, std::byte{});
      const std::span bytes = output.bytes();
      const std::span other = std::as_const(again->at(index)).bytes();
      if (std::memcmp(bytes.data(), other.data(), bytes.size()) == 0) continue;
      const auto at =
          static_cast<uint64_t>(std::ranges::mismatch(bytes, other).in1 - bytes.begin());
      blame_reference(spec, "left " + element_name(tensor, at / dtype_bytes(tensor.dtype)) +
                                " unwritten, or read it first. It must set every element");
    }
  }
  return answer;
}

}  // namespace assay::own
