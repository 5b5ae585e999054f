#include "reference_call.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <assay/floating.hpp>

#include "isolation.hpp"

namespace assay::own {
namespace {

Answer call_once(const ProblemSpec& spec, const Evidence& evidence, const Trial* trial,
                 std::byte integers_start_as) {
  Answer given;
  std::map<size_t, FencedCopy> fenced;
  const auto address_of = [&](const std::string& name) -> void* {
    const size_t index = spec.index_of(name);
    const auto [place, is_new] = given.try_emplace(index, spec.tensors[index], integers_start_as);
    if (is_new && spec.tensors[index].role != ASSAY_ROLE_OUT)
      place->second.read_input(evidence, index);
    if (trial == nullptr) return place->second.bytes().data();
    if (is_new && trial->change) trial->change(index, place->second);
    return fenced.try_emplace(index, place->second.bytes()).first->second.bytes().data();
  };
  const Words traps{"-fsanitize=signed-integer-overflow,shift-exponent,float-cast-overflow,bounds",
                    "-fsanitize-undefined-trap-on-error"};
  const BoundFunction bound = bind_function(*spec.reference, {spec, spec.params, address_of},
                                            trial != nullptr ? traps : Words{});
  if (trial == nullptr) {
    call_function(*spec.reference, bound);
  } else if (!returns_in_child(bound, trial->limit)) {
    blame(*spec.reference, "did not return");
  }
  for (const auto& [index, tensor] : given) {
    if (!tensor.has_intact_guards())
      blame(*spec.reference, std::string("wrote outside ") + spec.tensors[index].name);
  }
  std::erase_if(given,
                [&](const auto& each) { return spec.tensors[each.first].role == ASSAY_ROLE_IN; });
  for (auto& [index, output] : given) {
    if (trial != nullptr) std::ranges::copy(fenced.at(index).bytes(), output.bytes().begin());
  }
  return given;
}

}  // namespace

Answer call_reference(const ProblemSpec& spec, const Evidence& evidence, const Trial* trial) {
  require_memory(*spec.reference, spec, trial != nullptr ? 4 : 1);
  Answer answer = call_once(spec, evidence, trial, std::byte{0xff});
  std::optional<Answer> again;
  for (const auto& [index, output] : answer) {
    const Tensor& tensor = spec.tensors[index];
    if (is_floating(tensor.dtype)) {
      require_no_nan(*spec.reference, tensor, output);
      if (trial != nullptr && output.has_finite_above(precision_of(tensor.dtype).largest))
        blame(*spec.reference, "gave too large an answer");
    } else if (tensor.role == ASSAY_ROLE_OUT) {
      // No integer stands for "unwritten", but what is written does not depend on what was there.
      if (!again) again = call_once(spec, evidence, trial, std::byte{});
      const std::span bytes = output.bytes();
      const std::span other = std::as_const(again->at(index)).bytes();
      if (std::memcmp(bytes.data(), other.data(), bytes.size()) == 0) continue;
      const auto at =
          static_cast<uint64_t>(std::ranges::mismatch(bytes, other).in1 - bytes.begin());
      blame(*spec.reference, "left " + element_name(tensor, at / dtype_bytes(tensor.dtype)) +
                                 " unwritten, or read it first. It must set every element");
    }
  }
  return answer;
}

}  // namespace assay::own
