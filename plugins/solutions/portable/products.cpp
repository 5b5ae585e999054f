// gemm, grouped_gemm and conv2d, on the loop nest of tile.h or of matrix_tile.cuh.
#include <algorithm>

#include "params/conv2d.hpp"
#include "params/grouped_gemm.hpp"
#include "scaled_product.hpp"
#include "solutions.hpp"

namespace assay::portable {
namespace {

class Gemm : public ScaledProduct {
 public:
  static Value accept(const Job& job) {
    const QuantisedGemmParams gemm(job.params());
    if (gemm.acc_dtype != ASSAY_F64) {
      for (const Tensor& tensor : job.tensors()) {
        if (tensor.dtype != ASSAY_F64) continue;
        throw Unsupported(std::string(tensor.name) + " is f64, which needs acc_dtype f64 here");
      }
    }
    side(gemm.k, "k");
    if (gemm.is_quantised()) return scaled_knobs(job, gemm);
    return tile_knobs(job, gemm.dtype, gemm.acc_dtype, outputs_of(gemm));
  }

  Gemm(const Job& job, const Value& knobs) {
    const QuantisedGemmParams gemm(job.params());
    if (gemm.is_quantised()) {
      add_scaled(job, knobs, gemm);
      return;
    }
    const assay_dtype real = gemm.acc_dtype;

    const Tensor& a = job.tensor("a");
    const Tensor& b = job.tensor("b");
    const Tensor& c = tensor_or_a(job, "c");
    const Tensor& bias = tensor_or_a(job, "bias");
    const Tensor& d = job.tensor("d");

    const Product product{a.dtype, d.dtype, outputs_of(gemm), layout_of(a, gemm.trans_a),
                          layout_of(b, gemm.trans_b)};
    add_tiles(job, knobs, product,
              {"gemm", {"activations.h", "matrix.h"}, real, epilogue_defines(gemm)},
              {a, b, c, bias, tensor_or_a(job, "factor"), d, product.outputs.m, product.outputs.n,
               side(gemm.k, "k"), pitch(a), pitch(b), pitch(c), pitch(d),
               real_argument(real, gemm.alpha), real_argument(real, gemm.beta)});
  }

 private:
  static Outputs outputs_of(const GemmParams& gemm) {
    return {gemm.batch, side(gemm.m, "m"), side(gemm.n, "n")};
  }
};

class GroupedGemm : public ScaledProduct {
 public:
  static Value accept(const Job& job) {
    const QuantisedGemmParams gemm(as_plain_gemm(job.params()));
    return scaled_knobs(job, gemm, GroupedGemmParams(job.params()).active);
  }

  GroupedGemm(const Job& job, const Value& knobs) {
    const QuantisedGemmParams gemm(as_plain_gemm(job.params()));
    add_scaled(job, knobs, gemm, GroupedGemmParams(job.params()).groups);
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
  offer<GroupedGemm>(plugin, "grouped_gemm",
                     "One launch, whose blocks find their group in the offsets");
  offer<Conv2d>(plugin, "conv2d", "An implicit GEMM on the portable tile");
}

}  // namespace assay::portable
