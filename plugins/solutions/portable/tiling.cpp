#include "tiling.hpp"

#include <string>

#include "common/text.hpp"

namespace assay::portable {

uint32_t side(uint64_t size, const char* name) {
  if (size > 2'000'000'000) {
    throw Unsupported(std::string(name) + " is " + std::to_string(size) +
                      "; the portable kernels take at most 2,000,000,000");
  }
  return static_cast<uint32_t>(size);
}

Tiling Tiling::of(const Value& knobs) {
  return {power_of_two(knobs, "tile_m", 16, 256), power_of_two(knobs, "tile_n", 16, 128),
          power_of_two(knobs, "tile_k", 8, 64)};
}

uint64_t Tiling::count(uint64_t rows, uint64_t columns) const {
  return ceil_div(rows, m) * ceil_div(columns, n);
}

Value::Map Tiling::defines(assay_dtype in, assay_dtype out) const {
  return {{"TILE_M", m},
          {"TILE_N", n},
          {"TILE_K", k},
          {"TYPE", dtype_name(in)},
          {"OUT_TYPE", dtype_name(out)}};
}

void define(KernelSource& source, const Value::Map& macros) {
  source.defines.insert(source.defines.end(), macros.begin(), macros.end());
}

void require_shared(const Job& job, uint64_t bytes, SharedMemory kind) {
  if (bytes > max_shared_bytes(job, kind)) {
    throw Unsupported("the tile needs " + bytes_text(bytes) + " of shared memory and a block has " +
                      bytes_text(max_shared_bytes(job, kind)) + "; choose a smaller tile");
  }
}

void VectorTile::require_at_most(uint64_t rows) const {
  if (tiling.m <= rows) return;
  throw Unsupported("a tile_k of " + std::to_string(tiling.k) +
                    " runs on the vector units, whose tile_m is at most " + std::to_string(rows));
}

}  // namespace assay::portable
