#include "narrowing.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace assay {

bool any_has_few_elements(const Tensor& left, const Tensor& right, const Tensor& output) {
  return std::min({element_count(left), element_count(right), element_count(output)}) < 64;
}

void truncate_to_tf32(const assay_elements& run) {
  for (float& element : std::span(static_cast<float*>(run.data), run.count)) {
    element = std::bit_cast<float>(std::bit_cast<uint32_t>(element) & 0xffffe000U);
  }
}

}  // namespace assay
