// gemm and conv2d, on the loop nest of tile.h or of matrix_tile.cuh.
#include <algorithm>

#include "common/tile.hpp"
#include "matrix_units.hpp"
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
  struct Form {
    assay_dtype in;
    assay_dtype out;
    Outputs outputs;
    Layout a;
    Layout b;
  };

  /// Gives the source the loop nest that the knobs choose, and a block for each tile.
  void add_tiles(const Job& job, const Value& knobs, const Form& form, KernelSource source,
                 std::vector<Argument> arguments) {
    const Tiling tiling = Tiling::of(knobs);
    define(source, tiling.defines(form.in, form.out));
    define(source, {{"TRANS_A", int{form.a.transposed}}, {"TRANS_B", int{form.b.transposed}}});
    source.headers.emplace_back("tile_order.h");
    const auto unit =
        source.real == ASSAY_F32 ? unit_for_products(job, form.in, knobs) : std::nullopt;
    const uint64_t threads = unit ? use_matrix_units(job, *unit, tiling, form, source)
                                  : use_vector_units(job, tiling, source);

    const auto& [count, m, n] = form.outputs;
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
                                   const Form& form, KernelSource& source) {
    const uint64_t wave_m = std::clamp<uint64_t>(tiling.m / 2, 16, 64);
    const uint64_t widest = unit.is_short_of_registers() && tiling.m == 128 ? 32 : 64;
    const uint64_t wave_n = std::clamp<uint64_t>(tiling.n / 2, 16, widest);
    const uint64_t threads = tiling.m / wave_m * (tiling.n / wave_n) * unit.wave;
    // A copy through registers ends within its own step, so it has no use for a third stage.
    const uint64_t stage_bytes = (tiling.m + tiling.n) * tiling.k * dtype_bytes(form.in);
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
                    {"WHOLE_CHUNKS_A", int{form.a.whole_chunks}},
                    {"WHOLE_CHUNKS_B", int{form.b.whole_chunks}}});
    return threads;
  }
};

class Gemm : public TiledProduct {
 public:
  static Value accept(const Job& job) {
    if (real_of(job) == ASSAY_F32) {
      for (const Tensor& tensor : job.tensors()) {
        if (tensor.dtype != ASSAY_F64) continue;
        throw Unsupported(std::string(tensor.name) + " is f64, which needs acc_dtype f64 here");
      }
    }
    side(job, "k");
    return tile_knobs(job, job.tensor("a").dtype, real_of(job), outputs_of(job));
  }

  Gemm(const Job& job, const Value& knobs) {
    const Value& params = job.params();
    const assay_dtype real = real_of(job);

    // `a` stands in for a tensor that the problem lacks, which the kernel then never reads.
    const Tensor& a = job.tensor("a");
    const auto optional = [&](const char* name) -> const Tensor& {
      return job.find(name) != nullptr ? job.tensor(name) : a;
    };
    const Tensor& b = job.tensor("b");
    const Tensor& c = optional("c");
    const Tensor& bias = optional("bias");
    const Tensor& d = job.tensor("d");

    const Form form{a.dtype, d.dtype, outputs_of(job), layout_of(a, params["trans_a"].flag()),
                    layout_of(b, params["trans_b"].flag())};
    const Value::Map defines{{"HAS_C", int{&c != &a}},
                             {"HAS_BIAS", int{&bias != &a}},
                             {"BIAS_TYPE", dtype_name(bias.dtype)},
                             {"FACTOR_M", int{params["factor_dim"] == "m"}},
                             {"FACTOR_N", int{params["factor_dim"] == "n"}},
                             {"ACTIVATION", "apply_" + params["activation"].text()}};
    add_tiles(job, knobs, form, {"gemm", {"activations.h", "matrix.h"}, real, defines},
              {a, b, c, bias, optional("factor"), d, form.outputs.m, form.outputs.n, side(job, "k"),
               pitch(a), pitch(b), pitch(c), pitch(d), real_argument(real, params["alpha"].real()),
               real_argument(real, params["beta"].real())});
  }

 private:
  static assay_dtype real_of(const Job& job) {
    return dtype_named(job.params()["acc_dtype"].text());
  }
  static Outputs outputs_of(const Job& job) {
    return {job.params()["batch"].count(), side(job, "m"), side(job, "n")};
  }
  static uint64_t pitch(const Tensor& matrix) { return matrix.strides[matrix.rank - 2]; }
  static Layout layout_of(const Tensor& matrix, bool transposed) {
    return {transposed, pitch(matrix) % 8 == 0 && matrix.sizes[matrix.rank - 1] % 8 == 0};
  }
};

class Conv2d : public TiledProduct {
 public:
  static Value accept(const Job& job) {
    const assay_dtype dtype = job.tensor("x").dtype;
    return tile_knobs(job, dtype, real_for(dtype), Sizes(job).outputs());
  }

  Conv2d(const Job& job, const Value& knobs) {
    const Tensor& x = job.tensor("x");
    const Tensor& y = job.tensor("y");
    const Sizes sizes(job);
    const Form form{x.dtype,
                    y.dtype,
                    sizes.outputs(),
                    {false, sizes.group_c % 8 == 0},
                    {true, sizes.depth % 8 == 0}};
    const Value::Map defines{{"WHOLE_QUADS", int{sizes.group_c % 4 == 0}}};
    add_tiles(
        job, knobs, form, {"conv2d", {"matrix.h", "patches.h"}, real_for(x.dtype), defines},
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
    Outputs outputs() const { return {groups, pixels, group_k}; }

    uint32_t groups, group_c, group_k, pixels, depth;
  };
};

}  // namespace

void add_products(Plugin& plugin) {
  offer<Gemm>(plugin, "gemm", "Tiles in shared memory and registers; 16 bits on matrix units");
  offer<Conv2d>(plugin, "conv2d", "An implicit GEMM on the portable tile");
}

}  // namespace assay::portable
