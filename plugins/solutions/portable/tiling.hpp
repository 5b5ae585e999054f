// What gemm, conv2d and attention share: their sizes, and the tile that their knobs give.
#pragma once

#include "kernels.hpp"

namespace assay::portable {

/// Rows and columns are counted in 32 bits, with room for the sum of two and an overhanging tile.
/// Only whole indices need 64.
uint32_t side(uint64_t size, const char* name);

/// A block's tile.
struct Tiling {
  uint64_t m;
  uint64_t n;
  uint64_t k;

  static Tiling of(const Value& knobs);
  uint64_t count(uint64_t rows, uint64_t columns) const;

  Value::Map defines(assay_dtype in, assay_dtype out) const;
};

void define(KernelSource& source, const Value::Map& macros);

void require_shared(const Job& job, uint64_t bytes, SharedMemory kind);

/// How tile.h shares a tile among threads.
struct VectorTile {
  Tiling tiling;

  static uint64_t own(uint64_t width) { return width >= 128 ? 8 : 4; }
  uint64_t threads() const { return tiling.m / own(tiling.m) * (tiling.n / own(tiling.n)); }
  uint64_t slab_reals() const { return 2 * tiling.k * (tiling.m + 4 + tiling.n + 4); }
  Value::Map defines() const { return {{"OWN_M", own(tiling.m)}, {"OWN_N", own(tiling.n)}}; }

  /// The knobs offer taller tiles for the matrix units.
  void require_at_most(uint64_t rows) const;
};

}  // namespace assay::portable
