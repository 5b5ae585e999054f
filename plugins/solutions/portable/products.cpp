// gemm and conv2d, on the loop nest of tile.h or of matrix_tile.cuh.
#include <algorithm>

#include "common/tile.hpp"
#include "matrix_units.hpp"
#include "params/conv2d.hpp"
#include "params/gemm.hpp"
#include "solutions.hpp"
#include "tiling.hpp"

namespace assay::portable {
namespace {

/// `count` outputs of m x n.
struct Outputs {
  uint64_t count;
  uint32_t m;
  uint32_t n;
};

/// The default is the largest tile that the outputs fill, unless that would leave compute units
/// idle.
Value tile_knobs(const Job& job, assay_dtype in, assay_dtype real, const Outputs& outputs) {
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

  /// Gives the source the loop nest that the knobs choose, and a block for each tile.
  void add_tiles(const Job& job, const Value& knobs, const Product& product, KernelSource source,
                 std::vector<Argument> arguments) {
    const Tiling tiling = Tiling::of(knobs);
    define(source, tiling.defines(product.in, product.out));
    define(source,
           {{"TRANS_A", int{product.a.transposed}}, {"TRANS_B", int{product.b.transposed}}});
    source.headers.emplace_back("tile_order.h");
    const auto unit =
        source.real == ASSAY_F32 ? unit_for_products(job, product.in, knobs) : std::nullopt;
    const uint64_t threads = unit ? use_matrix_units(job, *unit, tiling, product, source)
                                  : use_vector_units(job, tiling, source);

    const auto& [count, m, n] = product.outputs;
    const Tile tile{
        .extent = {m, n}, .size = {tiling.m, tiling.n}, .batch = count, .threads = threads};
    details.set("tile", tile.described());
    details.set("unit", unit ? "matrix" : "vector");
    add(job, source, count * tiling.count(m, n), threads, std::move(arguments));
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

class Gemm : public TiledProduct {
 public:
  static Value accept(const Job& job) {
    const GemmParams gemm(job.params());
    if (gemm.acc_dtype == ASSAY_F32) {
      for (const Tensor& tensor : job.tensors()) {
        if (tensor.dtype != ASSAY_F64) continue;
        throw Unsupported(std::string(tensor.name) + " is f64, which needs acc_dtype f64 here");
      }
    }
    side(gemm.k, "k");
    return tile_knobs(job, gemm.dtype, gemm.acc_dtype, outputs_of(gemm));
  }

  Gemm(const Job& job, const Value& knobs) {
    const GemmParams gemm(job.params());
    const assay_dtype real = gemm.acc_dtype;

    // `a` stands in for a tensor that the problem lacks, which the kernel then never reads.
    const Tensor& a = job.tensor("a");
    const auto optional = [&](const char* name) -> const Tensor& {
      return job.find(name) != nullptr ? job.tensor(name) : a;
    };
    const Tensor& b = job.tensor("b");
    const Tensor& c = optional("c");
    const Tensor& bias = optional("bias");
    const Tensor& d = job.tensor("d");

    const Product product{a.dtype, d.dtype, outputs_of(gemm), layout_of(a, gemm.trans_a),
                          layout_of(b, gemm.trans_b)};
    const Value::Map defines{{"HAS_C", int{gemm.has_c()}},
                             {"HAS_BIAS", int{gemm.bias_dtype.has_value()}},
                             {"BIAS_TYPE", dtype_name(bias.dtype)},
                             {"FACTOR_M", int{gemm.factor_dim == FactorDim::m}},
                             {"FACTOR_N", int{gemm.factor_dim == FactorDim::n}},
                             {"ACTIVATION", std::string("apply_") + name_of(gemm.activation)}};
    add_tiles(job, knobs, product, {"gemm", {"activations.h", "matrix.h"}, real, defines},
              {a, b, c, bias, optional("factor"), d, product.outputs.m, product.outputs.n,
               side(gemm.k, "k"), pitch(a), pitch(b), pitch(c), pitch(d),
               real_argument(real, gemm.alpha), real_argument(real, gemm.beta)});
  }

 private:
  static Outputs outputs_of(const GemmParams& gemm) {
    return {gemm.batch, side(gemm.m, "m"), side(gemm.n, "n")};
  }
  static uint64_t pitch(const Tensor& matrix) { return matrix.strides[matrix.rank - 2]; }
  static Layout layout_of(const Tensor& matrix, bool transposed) {
    return {transposed, pitch(matrix) % 8 == 0 && matrix.sizes[matrix.rank - 1] % 8 == 0};
  }
};

class Conv2d : public TiledProduct {
 public:
  static Value accept(const Job& job) {
    const Conv2dParams conv(job.params());
    return tile_knobs(job, conv.dtype, computed_in(conv.dtype), outputs_of(conv));
  }

  Conv2d(const Job& job, const Value& knobs) {
    const Conv2dParams conv(job.params());
    const Outputs outputs = outputs_of(conv);
    const Product product{conv.dtype,
                          conv.dtype,
                          outputs,
                          {false, conv.group_channels() % 8 == 0},
                          {true, conv.depth() % 8 == 0}};
    const Value::Map defines{{"WHOLE_QUADS", int{conv.group_channels() % 4 == 0}}};
    add_tiles(job, knobs, product,
              {"conv2d", {"matrix.h", "patches.h"}, computed_in(conv.dtype), defines},
              {job.tensor("x"), job.tensor("f"), job.tensor("y"), outputs.m,
               side(conv.depth(), "the depth"), side(conv.h, "h"), side(conv.w, "w"),
               side(conv.group_channels(), "c / groups"), outputs.n, side(conv.groups, "groups"),
               side(conv.s, "s"), side(conv.p, "p"), side(conv.q, "q"), side(conv.stride, "stride"),
               side(conv.pad, "pad"), side(conv.dilation, "dilation")});
  }

 private:
  /// Also checks the sizes that the kernel works out for itself.
  static Outputs outputs_of(const Conv2dParams& conv) {
    side(conv.c, "c");
    side(conv.depth(), "r x s x c / groups");
    side(std::max(side(conv.h, "h"), side(conv.w, "w")) + 2ULL * side(conv.pad, "pad"),
         "a padded side");
    return {conv.groups, side(conv.pixels(), "batch x p x q"),
            side(conv.k, "k") / side(conv.groups, "groups")};
  }
};

}  // namespace

void add_products(Plugin& plugin) {
  offer<Gemm>(plugin, "gemm", "Tiles in shared memory and registers; 16 bits on matrix units");
  offer<Conv2d>(plugin, "conv2d", "An implicit GEMM on the portable tile");
}

}  // namespace assay::portable
