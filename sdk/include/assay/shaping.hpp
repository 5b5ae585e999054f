// Choosing the sizes of a problem whose largest tensor has about so many elements.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include <assay/value.hpp>

namespace assay {

/// No memory holds more elements, and up to here no bundled workload's counts overflow.
inline double within_reach(uint64_t elements) {
  return std::clamp(static_cast<double>(elements), 1.0, 0x1p40);
}

/// The nearest size that has five significant bits, so that large ones divide into whole tiles.
inline uint64_t round_size(double size) {
  const uint64_t step = std::max<uint64_t>(std::bit_floor(static_cast<uint64_t>(size)) / 16, 1);
  const auto steps = static_cast<uint64_t>(std::round(size / static_cast<double>(step)));
  return std::max<uint64_t>(steps, 1) * step;
}

/// The largest power of two that is at most `size`, from 1 to `most`.
inline uint64_t power_of_two_size(double size, uint64_t most) {
  return std::clamp<uint64_t>(std::bit_floor(static_cast<uint64_t>(size)), 1, most);
}

/// The `shape` of a workload whose only size is `n`.
ASSAY_OUT_OF_LINE Value vector_shape(uint64_t elements) {
  return Value::Map{{"n", static_cast<uint64_t>(within_reach(elements))}};
}

}  // namespace assay
