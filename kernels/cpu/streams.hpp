// One stream through memory does not keep enough of a core's misses in flight. So a thread cuts its
// run into a few parts, and takes a little of each in turn.
#pragma once

#include <cstddef>

namespace assay::cpu {

inline constexpr size_t streams = 4;
/// What is taken of a part at a time. With single lines, streaming stores run at half the rate.
inline constexpr size_t bite_bytes = 512;

/// The length of each part of `count` elements, which are taken `bite` at a time; a few are left
/// over. It is an odd number of bites, as parts a power of two apart would share a cache's sets.
constexpr size_t stream_length(size_t count, size_t bite, size_t parts = streams) {
  const size_t bites = count / (parts * bite);
  return bites == 0 ? 0 : ((bites - 1) | 1U) * bite;
}

}  // namespace assay::cpu
