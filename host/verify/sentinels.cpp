#include "host/verify/sentinels.hpp"

#include <cstdlib>

namespace assay::host {
namespace {

constexpr uint64_t sentinels_per_output = 4;

}  // namespace

Sentinels::Sentinels(const GuardedTensors& tensors, uint64_t seed, bool negative)
    : byte_(std::byte(negative ? 0xfb : 0x7b)) {
  for (const GuardedTensor& output : tensors) {
    if (output.tensor().role != ASSAY_ROLE_OUT) continue;
    for (uint64_t each = 0; each < sentinels_per_output; ++each) {
      const uint64_t index = derive_seed(seed, each) % element_count(output.tensor());
      std::vector<std::byte> element = output.read_element(index);
      // Where the answer is itself near the sentinel, the two could not be told apart.
      if (std::abs(static_cast<int>(element.back()) - static_cast<int>(byte_)) < 8) continue;
      element.assign(element.size(), byte_);
      output.write_element(index, element);
      places_.push_back({&output, index});
    }
  }
}

std::optional<WrongAt> Sentinels::survivor() const {
  for (const auto& [output, index] : places_) {
    const std::vector<std::byte> element = output->read_element(index);
    if (element != std::vector(element.size(), byte_)) continue;
    return WrongAt(output->index(), index,
                   element_name(output->tensor(), index) +
                       " kept the wrong value that was planted in it, so the operation skipped it "
                       "or used its old output");
  }
  return std::nullopt;
}

}  // namespace assay::host
