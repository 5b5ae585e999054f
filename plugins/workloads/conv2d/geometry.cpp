#include "geometry.hpp"

namespace assay::conv2d {

std::optional<uint64_t> Axis::reader_of(uint64_t input) const {
  for (uint64_t tap = 0; tap < taps && tap * dilation <= input + pad; ++tap) {
    const uint64_t start = input + pad - tap * dilation;
    if (start % stride == 0 && start / stride < outputs) return start / stride;
  }
  return std::nullopt;
}

}  // namespace assay::conv2d
