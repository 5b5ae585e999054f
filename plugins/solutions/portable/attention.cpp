// attention, by attention.cl on the vector units or by matrix_attention.cu on the matrix units.
// With pages or uneven lengths, by paged_attention.cl.
#include "params/attention.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "matrix_units.hpp"
#include "rows.hpp"
#include "solutions.hpp"
#include "tiling.hpp"

namespace assay::portable {
namespace {

struct Shape : AttentionParams {
  explicit Shape(const Job& job) : AttentionParams(job.params()) {}

  uint64_t padded_head() const { return round_up(side(head_dim, "head_dim"), 16); }
  uint64_t all_heads() const { return batch * side(heads, "heads"); }
  uint64_t query_tiles(uint64_t rows) const {
    return all_heads() * ceil_div(side(seq, "seq"), rows);
  }
};

class Attention : public Kernels {
 public:
  static Value accept(const Job& job) {
    const Shape shape(job);
    require_type(job, shape.dtype);
    if (!shape.is_dense()) {
      if (shape.head_dim > 1024) {
        throw Unsupported(
            "head_dim is above 1024, the most that the kernel for pages and uneven lengths takes");
      }
      return RowBlock::knobs(job, shape.head_dim);
    }
    const bool has_unit = shape.padded_head() <= widest_head && unit_for_products(job, shape.dtype);
    return has_unit ? matrix_knobs(job, shape) : vector_knobs(job, shape);
  }

  Attention(const Job& job, const Value& knobs) {
    const Shape shape(job);
    if (!shape.is_dense()) {
      by_splits(job, shape, RowBlock(knobs, shape.dtype, shape.head_dim));
      return;
    }
    const Tiling tiling = Tiling::of(knobs);
    const auto unit = shape.padded_head() <= widest_head
                          ? unit_for_products(job, shape.dtype, knobs)
                          : std::nullopt;
    details.set("unit", unit ? "matrix" : "vector");
    if (unit) {
      on_matrix_units(job, shape, *unit, tiling);
    } else {
      on_vector_units(job, shape, tiling);
    }
  }

 private:
  /// On the matrix units, a wave's registers hold whole rows of the output.
  static constexpr uint64_t widest_head = 256;

  static Value matrix_knobs(const Job& job, const Shape& shape) {
    const bool fills = shape.seq > 64 && shape.query_tiles(128) >= compute_units(job);
    Tiling tiling{shape.seq <= 16 ? 16U : fills && shape.padded_head() <= 128 ? 128U : 64U, 64, 16};
    if (matrix_shared_bytes(shape, tiling) > max_shared_bytes(job, SharedMemory::given_at_launch)) {
      tiling.n = 32;
    }
    return Value::Map{{"tile_m", knob_values(tiling.m, {16, 32, 64, 128})},
                      {"tile_n", knob_values(tiling.n, {16, 32, 64})},
                      {"tile_k", knob_values(tiling.k, {8, 16})}};
  }

  static Value vector_knobs(const Job& job, const Shape& shape) {
    Tiling tiling{shape.seq <= 16 ? 16U : 64U, 64, 8};
    if (vector_shared_bytes(shape, tiling) > max_shared_bytes(job, SharedMemory::declared) ||
        VectorTile{tiling}.threads() > max_block_threads(job)) {
      tiling = {std::min<uint64_t>(tiling.m, 32), 32, 8};
    }
    return Value::Map{{"tile_m", knob_values(tiling.m, {16, 32, 64})},
                      {"tile_n", knob_values(tiling.n, {16, 32, 64})},
                      {"tile_k", knob_values(tiling.k, {8, 16})}};
  }

  void on_matrix_units(const Job& job, const Shape& shape, const MatrixUnit& unit,
                       const Tiling& tiling) {
    // 32 rows use each key and value twice for one read, if a wave's registers can hold them.
    const bool tall =
        tiling.m == 128 && shape.padded_head() <= 128 && !unit.is_short_of_registers();
    const uint64_t wave_m = tall ? 32 : 16;
    const uint64_t threads = tiling.m / wave_m * unit.wave;
    KernelSource source{"matrix_attention",
                        {"matrix.h", "heads.h", "slab.cuh"},
                        ASSAY_F32,
                        tiling.defines(shape.dtype, shape.dtype),
                        ".cu",
                        matrix_shared_bytes(shape, tiling)};
    require_shared(job, source.shared_bytes, SharedMemory::given_at_launch);
    unit.add_to(source);
    define(source, {{"THREADS", threads},
                    {"WAVE_M", wave_m},
                    {"HEAD", shape.padded_head()},
                    {"WHOLE_CHUNKS", int{shape.head_dim % 8 == 0}}});
    add(job, source, shape.query_tiles(tiling.m), threads,
        arguments(job, shape, std::numbers::log2e));
  }

  void on_vector_units(const Job& job, const Shape& shape, const Tiling& tiling) {
    const VectorTile tile{tiling};
    tile.require_at_most(64);
    require_shared(job, vector_shared_bytes(shape, tiling), SharedMemory::declared);
    KernelSource source{"attention",
                        {"matrix.h", "heads.h", "tile.h"},
                        computed_in(shape.dtype),
                        tiling.defines(shape.dtype, shape.dtype)};
    define(source, tile.defines());
    define(source, {{"TRANS_A", 0}, {"TRANS_B", 1}, {"PANELS", panels(shape, tiling)}});
    const uint64_t blocks =
        shape.query_tiles(tiling.m) * ceil_div(shape.head_dim, panels(shape, tiling) * tiling.n);
    add(job, source, blocks, tile.threads(), arguments(job, shape, 1));
  }

  void by_splits(const Job& job, const Shape& shape, const RowBlock& block) {
    constexpr uint64_t tile = 128;
    uint64_t group = std::min<uint64_t>(8, 2048 / shape.head_dim);  // For shared memory to hold.
    while (shape.heads / shape.kv_heads % group != 0) --group;
    const uint64_t rows = shape.all_heads() * side(shape.seq, "seq");
    const uint64_t splits = std::min(ceil_div(8 * compute_units(job), rows / group),
                                     ceil_div(side(shape.kv_seq, "kv_seq"), tile));
    const assay_dtype real = computed_in(shape.dtype);
    const uint64_t bytes = product({rows, splits, shape.head_dim + 2, dtype_bytes(real)});
    const Argument parts(job.workspace(bytes), bytes);
    const auto if_any = [&](const char* name) -> Argument {
      return job.find(name) != nullptr ? job.tensor(name) : job.tensor("q");
    };
    add(job,
        block.source("paged_attention", {{"HEAD_DIM", shape.head_dim},
                                         {"GROUP", group},
                                         {"TILE", tile},
                                         {"PAGE_SIZE", side(shape.page_size, "page_size")},
                                         {"UNEVEN", int{shape.is_uneven()}},
                                         {"CAUSAL", int{shape.causal}}}),
        rows / group * splits, block.threads,
        {job.tensor("q"), job.tensor("k"), job.tensor("v"), if_any("page_table"), if_any("lengths"),
         parts, side(shape.seq, "seq"), side(shape.kv_seq, "kv_seq"),
         side(shape.is_paged() ? shape.pages_per_sequence() : shape.kv_seq, "kv_seq"),
         side(shape.heads, "heads"), side(shape.kv_heads, "kv_heads"), side(splits, "splits"),
         real_argument(real, 1 / std::sqrt(static_cast<double>(shape.head_dim)))});
    add(job, block.source("join_splits", {{"HEAD_DIM", shape.head_dim}}), rows, block.threads,
        {parts, job.tensor("o"), side(splits, "splits")});
  }

  /// `factor` goes into the scores' scale.
  static std::vector<Argument> arguments(const Job& job, const Shape& shape, double factor) {
    const auto reach = static_cast<uint32_t>(shape.fewest_keys());
    const Argument scale = real_argument(computed_in(shape.dtype),
                                         factor / std::sqrt(static_cast<double>(shape.head_dim)));
    return {job.tensor("q"),
            job.tensor("k"),
            job.tensor("v"),
            job.tensor("o"),
            side(shape.seq, "seq"),
            side(shape.kv_seq, "kv_seq"),
            side(shape.heads, "heads"),
            side(shape.kv_heads, "kv_heads"),
            side(shape.head_dim, "head_dim"),
            reach,
            scale};
  }

  /// Four panels are 64 sums for each thread, which is what its registers have room for.
  static uint64_t panels(const Shape& shape, const Tiling& tiling) {
    return std::min<uint64_t>(ceil_div(shape.head_dim, tiling.n), 4);
  }

  /// These two are the sizes of each kernel's Scratch.
  static uint64_t vector_shared_bytes(const Shape& shape, const Tiling& tiling) {
    const VectorTile tile{tiling};
    const uint64_t reals = tile.slab_reals() + tiling.n * (tiling.m + 4) +
                           panels(shape, tiling) * tiling.k * (tiling.n + 4) + 4 * tile.threads();
    return reals * dtype_bytes(computed_in(shape.dtype));
  }
  static uint64_t matrix_shared_bytes(const Shape& shape, const Tiling& tiling) {
    return (tiling.m + 2 * tiling.n) * shape.padded_head() * dtype_bytes(shape.dtype);
  }
};

}  // namespace

void add_attention(Plugin& plugin) {
  offer<Attention>(plugin, "attention", "Fused, with a running softmax; 16 bits on matrix units");
}

}  // namespace assay::portable
