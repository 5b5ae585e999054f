// A product on the loop nest of tile.h or of matrix_tile.cuh: its knobs, macros and grid.
#pragma once

#include <algorithm>

#include "common/tile.hpp"
#include "matrix_units.hpp"
#include "params/gemm.hpp"
#include "tiling.hpp"

namespace assay::portable {

/// `count` outputs of m x n. With `groups`, the rows of one are cut into up to that many parts, and
/// each part starts a new tile.
struct Outputs {
  uint64_t count;
  uint32_t m;
  uint32_t n;
  uint64_t groups = 0;

  uint64_t blocks(const Tiling& tiling) const {
    return groups > 0 ? (m / tiling.m + groups) * ceil_div(n, tiling.n)
                      : count * tiling.count(m, n);
  }
};

/// The default is the largest tile that the outputs fill, unless that would leave compute units
/// idle.
inline Value tile_knobs(const Job& job, assay_dtype in, assay_dtype real, const Outputs& outputs) {
  require_type(job, real);
  const auto fitted = [&](uint64_t largest) {
    const auto fit = [&](uint64_t size) {
      return size <= 32 ? 16 : size <= 64 ? std::min<uint64_t>(64, largest) : largest;
    };
    return Tiling{fit(outputs.m), fit(outputs.n), 8};
  };
  Tiling tiling = fitted(real == ASSAY_F64 ? 64 : 128);
  if (outputs.count * tiling.count(outputs.m, outputs.n) < compute_units(job)) tiling = fitted(64);
  if (real == ASSAY_F32 && unit_for_products(job, in)) {
    return Value::Map{{"tile_m", knob_values(tiling.m, {16, 32, 64, 128, 256})},
                      {"tile_n", knob_values(tiling.n, {16, 32, 64, 128})},
                      {"tile_k", knob_values(32, {8, 16, 32, 64})}};
  }
  if (VectorTile{tiling}.threads() > max_block_threads(job)) tiling = fitted(32);
  if (tiling.m < 128 && tiling.n < 128 && real != ASSAY_F64) tiling.k = 16;
  return Value::Map{{"tile_m", knob_values(tiling.m, {16, 32, 64, 128})},
                    {"tile_n", knob_values(tiling.n, {16, 32, 64, 128})},
                    {"tile_k", knob_values(tiling.k, {8, 16, 32})}};
}

/// An operand of the product, as it is stored.
struct Layout {
  bool transposed;
  bool whole_chunks;  ///< Its rows start and end at multiples of 8 elements.
};

class TiledProduct : public Kernels {
 protected:
  struct Product {
    assay_dtype in;
    assay_dtype out;
    Outputs outputs;
    Layout a;
    Layout b;
  };

  static uint64_t pitch(const Tensor& matrix) { return matrix.strides[matrix.rank - 2]; }
  static Layout layout_of(const Tensor& matrix, bool transposed) {
    return {transposed, pitch(matrix) % 8 == 0 && matrix.sizes[matrix.rank - 1] % 8 == 0};
  }
  /// `a` stands in for a tensor that the problem lacks, which the kernel then never reads.
  static const Tensor& tensor_or_a(const Job& job, const char* name) {
    return job.tensor(job.find(name) != nullptr ? name : "a");
  }
  static Value::Map epilogue_defines(const GemmParams& gemm) {
    return {{"HAS_C", int{gemm.has_c()}},
            {"HAS_BIAS", int{gemm.bias_dtype.has_value()}},
            {"BIAS_TYPE", dtype_name(gemm.bias_dtype.value_or(ASSAY_F32))},
            {"FACTOR_M", int{gemm.factor_dim == FactorDim::m}},
            {"FACTOR_N", int{gemm.factor_dim == FactorDim::n}},
            {"ACTIVATION", std::string("apply_") + name_of(gemm.activation)}};
  }

  /// Gives the source the loop nest that the knobs choose, and a block for each tile.
  void add_tiles(const Job& job, const Value& knobs, const Product& product, KernelSource source,
                 std::vector<Argument> arguments) {
    const Tiling tiling = Tiling::of(knobs);
    define(source, tiling.defines(product.in, product.out));
    define(source,
           {{"TRANS_A", int{product.a.transposed}}, {"TRANS_B", int{product.b.transposed}}});
    source.headers.emplace(source.headers.begin(), "tile_order.h");
    const auto unit =
        source.real == ASSAY_F32 ? unit_for_products(job, product.in, knobs) : std::nullopt;
    const uint64_t threads = unit ? use_matrix_units(job, *unit, tiling, product, source)
                                  : use_vector_units(job, tiling, source);

    const auto& [count, m, n, groups] = product.outputs;
    const Tile tile{
        .extent = {m, n}, .size = {tiling.m, tiling.n}, .batch = count, .threads = threads};
    if (groups == 0) details.set("tile", tile.described());
    details.set("unit", unit ? "matrix" : "vector");
    add(job, source, product.outputs.blocks(tiling), threads, std::move(arguments));
  }

 private:
  /// Each returns the threads of a block.
  static uint64_t use_vector_units(const Job& job, const Tiling& tiling, KernelSource& source) {
    const VectorTile tile{tiling};
    tile.require_at_most(128);
    require_shared(job, tile.slab_reals() * dtype_bytes(source.real), SharedMemory::declared);
    source.headers.emplace_back("tile.h");
    define(source, tile.defines());
    // A lone block on a multiprocessor would leave it idle at every barrier. The largest tile fits
    // two only if the compiler is told to.
    if (source.real == ASSAY_F32 && tiling.m == 128 && tiling.n == 128) {
      define(source, {{"RESIDENT_BLOCKS", 2}});
    }
    return tile.threads();
  }

  static uint64_t use_matrix_units(const Job& job, const MatrixUnit& unit, const Tiling& tiling,
                                   const Product& product, KernelSource& source) {
    const uint64_t wave_m = std::clamp<uint64_t>(tiling.m / 2, 16, 64);
    const uint64_t widest = unit.is_short_of_registers() && tiling.m == 128 ? 32 : 64;
    const uint64_t wave_n = std::clamp<uint64_t>(tiling.n / 2, 16, widest);
    const uint64_t threads = tiling.m / wave_m * (tiling.n / wave_n) * unit.wave;
    // A copy through registers ends within its own step, so it has no use for a third stage.
    const uint64_t stage_bytes = (tiling.m + tiling.n) * tiling.k * dtype_bytes(product.in);
    const bool has_room = 3 * stage_bytes <= max_shared_bytes(job, SharedMemory::given_at_launch);
    const uint64_t stages = unit.async_copies && has_room ? 3 : 2;
    source.shared_bytes = stages * stage_bytes;
    require_shared(job, source.shared_bytes, SharedMemory::given_at_launch);

    unit.add_to(source);
    source.headers.insert(source.headers.end(), {"slab.cuh", "matrix_tile.cuh"});
    define(source, {{"THREADS", threads},
                    {"WAVE_M", wave_m},
                    {"WAVE_N", wave_n},
                    {"STAGES", stages},
                    {"WHOLE_CHUNKS_A", int{product.a.whole_chunks}},
                    {"WHOLE_CHUNKS_B", int{product.b.whole_chunks}}});
    return threads;
  }
};

}  // namespace assay::portable
