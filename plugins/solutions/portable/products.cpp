// The workloads that are matrix products, on the loop nest of tile.h.
#include <algorithm>
#include <cmath>

#include <assay/text.hpp>
#include <assay/tile.hpp>

#include "kernels.hpp"
#include "solutions.hpp"

namespace assay::portable {
namespace {

/// Rows and columns are counted in 32 bits, with room for the sum of two and an overhanging tile.
/// Only whole indices need 64.
uint32_t side(uint64_t size, const char* name) {
  if (size > 2'000'000'000) {
    throw Unsupported(std::string(name) + " is " + std::to_string(size) +
                      "; the portable kernels take at most 2,000,000,000");
  }
  return static_cast<uint32_t>(size);
}

uint32_t side(const Job& job, const char* param) {
  return side(job.params()[param].count(), param);
}

/// The shape of tile.h.
struct Tiling {
  uint64_t m;
  uint64_t n;
  uint64_t k;

  static Tiling of(const Value& knobs, uint64_t largest) {
    return {power_of_two(knobs, "tile_m", 8, largest), power_of_two(knobs, "tile_n", 8, largest),
            power_of_two(knobs, "tile_k", 4, 32)};
  }
  static uint64_t own(uint64_t width) { return width >= 128 ? 8 : 4; }
  uint64_t threads() const { return m / own(m) * (n / own(n)); }
  uint64_t count(uint64_t rows, uint64_t columns) const {
    return ceil_div(rows, m) * ceil_div(columns, n);
  }
  Value detail(uint64_t products, uint64_t rows, uint64_t columns) const {
    return Tile{.extent = {rows, columns}, .size = {m, n}, .batch = products, .threads = threads()}
        .described();
  }
  uint64_t slab_reals() const { return 2 * k * (m + 4 + n + 4); }

  Value::Map defines(assay_dtype in, assay_dtype out, bool trans_a, bool trans_b) const {
    return {{"TILE_M", m},
            {"TILE_N", n},
            {"TILE_K", k},
            {"OWN_M", own(m)},
            {"OWN_N", own(n)},
            {"TYPE", dtype_name(in)},
            {"OUT_TYPE", dtype_name(out)},
            {"TRANS_A", int{trans_a}},
            {"TRANS_B", int{trans_b}}};
  }
};

void require_shared(const Job& job, uint64_t reals, assay_dtype real) {
  const uint64_t bytes = reals * dtype_bytes(real);
  if (bytes > max_shared_bytes(job)) {
    throw Unsupported("the tile needs " + bytes_text(bytes) + " of shared memory and a block has " +
                      bytes_text(max_shared_bytes(job)) + "; choose a smaller tile");
  }
}

/// A lone block on a multiprocessor would leave it idle at every barrier. The largest tile fits two
/// only if the compiler is told to.
void ask_for_two_blocks(const Tiling& tiling, assay_dtype real, Value::Map& defines) {
  if (real == ASSAY_F32 && tiling.m == 128 && tiling.n == 128) {
    defines.emplace_back("RESIDENT_BLOCKS", 2);
  }
}

/// Knobs for `products` outputs of m x n. The default is the largest tile that they fill, unless
/// that would leave compute units idle.
Value tile_knobs(const Job& job, assay_dtype real, uint64_t products, uint64_t m, uint64_t n) {
  require_type(job, real);
  const auto fitted = [&](uint64_t largest) {
    const auto fit = [&](uint64_t size) {
      return size <= 32 ? 16 : size <= 64 ? std::min<uint64_t>(64, largest) : largest;
    };
    return Tiling{fit(m), fit(n), 8};
  };
  Tiling tiling = fitted(real == ASSAY_F64 ? 64 : 128);
  if (products * tiling.count(m, n) < compute_units(job)) tiling = fitted(64);
  if (tiling.threads() > max_block_threads(job)) tiling = fitted(32);
  if (tiling.m < 128 && tiling.n < 128 && real != ASSAY_F64) tiling.k = 16;
  return Value::Map{{"tile_m", knob_values(tiling.m, {16, 32, 64, 128})},
                    {"tile_n", knob_values(tiling.n, {16, 32, 64, 128})},
                    {"tile_k", knob_values(tiling.k, {8, 16, 32})}};
}

class Gemm : public Kernels {
 public:
  static Value accept(const Job& job) {
    if (real_of(job) == ASSAY_F32) {
      for (const Tensor& tensor : job.tensors()) {
        if (tensor.dtype != ASSAY_F64) continue;
        throw Unsupported(std::string(tensor.name) + " is f64, which needs acc_dtype f64 here");
      }
    }
    side(job, "k");
    return tile_knobs(job, real_of(job), job.params()["batch"].count(), side(job, "m"),
                      side(job, "n"));
  }

  Gemm(const Job& job, const Value& knobs) {
    const Value& params = job.params();
    const assay_dtype real = real_of(job);
    const Tiling tiling = Tiling::of(knobs, 128);
    require_shared(job, tiling.slab_reals(), real);

    // `a` stands in for a tensor that the problem lacks, which the kernel then never reads.
    const Tensor& a = job.tensor("a");
    const auto optional = [&](const char* name) -> const Tensor& {
      return job.find(name) != nullptr ? job.tensor(name) : a;
    };
    const Tensor& b = job.tensor("b");
    const Tensor& c = optional("c");
    const Tensor& bias = optional("bias");
    const Tensor& d = job.tensor("d");

    Value::Map defines =
        tiling.defines(a.dtype, d.dtype, params["trans_a"].flag(), params["trans_b"].flag());
    defines.insert(defines.end(), {{"HAS_C", int{&c != &a}},
                                   {"HAS_BIAS", int{&bias != &a}},
                                   {"BIAS_TYPE", dtype_name(bias.dtype)},
                                   {"FACTOR_M", int{params["factor_dim"] == "m"}},
                                   {"FACTOR_N", int{params["factor_dim"] == "n"}},
                                   {"ACTIVATION", "apply_" + params["activation"].text()}});
    ask_for_two_blocks(tiling, real, defines);
    const uint32_t m = side(job, "m");
    const uint32_t n = side(job, "n");
    details.set("tile", tiling.detail(params["batch"].count(), m, n));
    add(job, {"gemm", {"activations.h", "matrix.h", "tile.h"}, real, defines},
        params["batch"].count() * tiling.count(m, n), tiling.threads(),
        {a, b, c, bias, optional("factor"), d, m, n, side(job, "k"), pitch(a), pitch(b), pitch(c),
         pitch(d), real_argument(real, params["alpha"].real()),
         real_argument(real, params["beta"].real())});
  }

 private:
  static assay_dtype real_of(const Job& job) {
    return dtype_named(job.params()["acc_dtype"].text());
  }
  static uint64_t pitch(const Tensor& matrix) { return matrix.strides[matrix.rank - 2]; }
};

class Conv2d : public Kernels {
 public:
  static Value accept(const Job& job) {
    const Sizes sizes(job);
    return tile_knobs(job, real_for(job.tensor("x").dtype), sizes.groups, sizes.pixels,
                      sizes.group_k);
  }

  Conv2d(const Job& job, const Value& knobs) {
    const Tensor& x = job.tensor("x");
    const Tensor& y = job.tensor("y");
    const Sizes sizes(job);
    const Tiling tiling = Tiling::of(knobs, 128);
    require_shared(job, tiling.slab_reals(), real_for(x.dtype));
    Value::Map defines = tiling.defines(x.dtype, y.dtype, false, true);
    defines.emplace_back("WHOLE_QUADS", int{sizes.group_c % 4 == 0});
    ask_for_two_blocks(tiling, real_for(x.dtype), defines);
    details.set("tile", tiling.detail(sizes.groups, sizes.pixels, sizes.group_k));
    add(job, {"conv2d", {"matrix.h", "patches.h", "tile.h"}, real_for(x.dtype), defines},
        sizes.groups * tiling.count(sizes.pixels, sizes.group_k), tiling.threads(),
        {x, job.tensor("f"), y, sizes.pixels, sizes.depth, side(job, "h"), side(job, "w"),
         sizes.group_c, sizes.group_k, sizes.groups, side(job, "s"), side(y.sizes[1], "p"),
         side(y.sizes[2], "q"), side(job, "stride"), side(job, "pad"), side(job, "dilation")});
  }

 private:
  struct Sizes {
    explicit Sizes(const Job& job)
        : groups(side(job, "groups")),
          group_c(side(job, "c") / groups),
          group_k(side(job, "k") / groups),
          pixels(side(element_count(job.tensor("y")) / side(job, "k"), "batch x p x q")),
          depth(side(element_count(job.tensor("f")) / side(job, "k"), "r x s x c / groups")) {
      side(std::max(side(job, "h"), side(job, "w")) + 2ULL * side(job, "pad"), "a padded side");
    }
    uint32_t groups, group_c, group_k, pixels, depth;
  };
};

class Attention : public Kernels {
 public:
  static Value accept(const Job& job) {
    const assay_dtype real = real_for(job.tensor("q").dtype);
    require_type(job, real);
    const uint32_t seq = side(job, "seq");
    Tiling tiling{seq <= 16 ? 16U : 64U, 64, 8};
    if (shared_reals(job, tiling) * dtype_bytes(real) > max_shared_bytes(job) ||
        tiling.threads() > max_block_threads(job)) {
      tiling = {std::min<uint64_t>(tiling.m, 32), 32, 8};
    }
    return Value::Map{{"tile_m", knob_values(tiling.m, {16, 32, 64})},
                      {"tile_n", knob_values(tiling.n, {16, 32, 64})},
                      {"tile_k", knob_values(tiling.k, {8, 16})}};
  }

  Attention(const Job& job, const Value& knobs) {
    const Tensor& q = job.tensor("q");
    const assay_dtype real = real_for(q.dtype);
    const Tiling tiling = Tiling::of(knobs, 64);
    if (tiling.k > tiling.n) throw Unsupported("the knob tile_k must be at most tile_n");
    require_shared(job, shared_reals(job, tiling), real);
    Value::Map defines = tiling.defines(q.dtype, q.dtype, false, true);
    defines.emplace_back("PANELS", panels(job, tiling));

    const uint32_t seq = side(job, "seq");
    const uint32_t kv_seq = side(job, "kv_seq");
    const uint32_t heads = side(job, "heads");
    const uint32_t head_dim = side(job, "head_dim");
    const uint32_t reach = job.params()["causal"].flag() ? kv_seq - seq + 1 : kv_seq;
    const uint64_t blocks = job.params()["batch"].count() * heads * ceil_div(seq, tiling.m) *
                            ceil_div(head_dim, panels(job, tiling) * tiling.n);
    add(job, {"attention", {"matrix.h", "tile.h"}, real, defines}, blocks, tiling.threads(),
        {q, job.tensor("k"), job.tensor("v"), job.tensor("o"), seq, kv_seq, heads,
         side(job, "kv_heads"), head_dim, reach, real_argument(real, 1 / std::sqrt(head_dim))});
  }

 private:
  /// Four panels are 64 sums for each thread, which is what its registers have room for.
  static uint64_t panels(const Job& job, const Tiling& tiling) {
    return std::min<uint64_t>(ceil_div(side(job, "head_dim"), tiling.n), 4);
  }
  /// The size of attention.cl's Scratch.
  static uint64_t shared_reals(const Job& job, const Tiling& tiling) {
    return tiling.slab_reals() + tiling.n * (tiling.m + 4) +
           panels(job, tiling) * tiling.k * (tiling.n + 4) + 4 * tiling.threads();
  }
};

}  // namespace

void add_products(Plugin& plugin) {
  offer<Gemm>(plugin, "gemm", "Tiles in shared memory and registers, without matrix units");
  offer<Conv2d>(plugin, "conv2d", "An implicit GEMM on the portable tile");
  offer<Attention>(plugin, "attention", "Fused, with a running softmax, on the portable tile");
}

}  // namespace assay::portable
