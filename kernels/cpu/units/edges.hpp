// For kernels that work only on whole tiles, or on whole groups of them.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "kernels/cpu/units/unit.hpp"

namespace assay::cpu {

/// Calls `body` on a whole tile that stands for `rows` by `columns` of `sums`.
template <size_t Height, size_t Width, class Body>
void through_copy(Rows<float> sums, size_t rows, size_t columns, bool reads, const Body& body) {
  alignas(64) std::array<float, Height * Width> room{};
  const Rows<float> whole{room.data(), Width};
  for (size_t i = 0; reads && i < rows; ++i)
    std::memcpy(whole[i], sums[i], columns * sizeof(float));
  body(whole);
  for (size_t i = 0; i < rows; ++i) std::memcpy(sums[i], whole[i], columns * sizeof(float));
}

/// Calls `body(from, to)` on each group of `Group` elements. The last is padded with zeros.
template <size_t Group, class Element, class Body>
void in_groups(const Element* from, Element* to, size_t count, const Body& body) {
  size_t at = 0;
  for (; at + Group <= count; at += Group) body(from + at, to + at);
  if (at == count) return;
  std::array<Element, Group> padded{};
  std::copy(from + at, from + count, padded.begin());
  body(padded.data(), padded.data());
  std::copy_n(padded.begin(), count - at, to + at);
}

template <size_t Tiles>
void in_groups_of_tiles(const TileSums& sums, void (*body)(const TileSums&, const float*, float*)) {
  constexpr size_t elements = TileSums::side * TileSums::side;
  in_groups<Tiles * elements>(sums.starts, sums.ends, sums.tiles * elements,
                              [&](const float* from, float* to) { body(sums, from, to); });
}

}  // namespace assay::cpu
