// What gemm, conv2d and attention share: their sizes, and the tile that their knobs give.
#pragma once

#include "common/text.hpp"
#include "kernels.hpp"

namespace assay::portable {

/// Rows and columns are counted in 32 bits, with room for the sum of two and an overhanging tile.
/// Only whole indices need 64.
inline uint32_t side(uint64_t size, const char* name) {
  if (size > 2'000'000'000) {
    throw Unsupported(std::string(name) + " is " + std::to_string(size) +
                      "; the portable kernels take at most 2,000,000,000");
  }
  return static_cast<uint32_t>(size);
}

inline uint32_t side(const Job& job, const char* param) {
  return side(job.params()[param].count(), param);
}

/// A block's tile.
struct Tiling {
  uint64_t m;
  uint64_t n;
  uint64_t k;

  static Tiling of(const Value& knobs) {
    return {power_of_two(knobs, "tile_m", 16, 256), power_of_two(knobs, "tile_n", 16, 128),
            power_of_two(knobs, "tile_k", 8, 64)};
  }
  uint64_t count(uint64_t rows, uint64_t columns) const {
    return ceil_div(rows, m) * ceil_div(columns, n);
  }

  Value::Map defines(assay_dtype in, assay_dtype out) const {
    return {{"TILE_M", m},
            {"TILE_N", n},
            {"TILE_K", k},
            {"TYPE", dtype_name(in)},
            {"OUT_TYPE", dtype_name(out)}};
  }
};

inline void define(KernelSource& source, const Value::Map& macros) {
  source.defines.insert(source.defines.end(), macros.begin(), macros.end());
}

inline void require_shared(const Job& job, uint64_t bytes, SharedMemory kind) {
  if (bytes > max_shared_bytes(job, kind)) {
    throw Unsupported("the tile needs " + bytes_text(bytes) + " of shared memory and a block has " +
                      bytes_text(max_shared_bytes(job, kind)) + "; choose a smaller tile");
  }
}

/// How tile.h shares a tile among threads.
struct VectorTile {
  Tiling tiling;

  static uint64_t own(uint64_t width) { return width >= 128 ? 8 : 4; }
  uint64_t threads() const { return tiling.m / own(tiling.m) * (tiling.n / own(tiling.n)); }
  uint64_t slab_reals() const { return 2 * tiling.k * (tiling.m + 4 + tiling.n + 4); }
  Value::Map defines() const { return {{"OWN_M", own(tiling.m)}, {"OWN_N", own(tiling.n)}}; }

  /// The knobs offer taller tiles for the matrix units.
  void require_at_most(uint64_t rows) const {
    if (tiling.m <= rows) return;
    throw Unsupported("a tile_k of " + std::to_string(tiling.k) +
                      " runs on the vector units, whose tile_m is at most " + std::to_string(rows));
  }
};

}  // namespace assay::portable
