// Quantised and grouped products: scaled_gemm.cl, or thin_gemm.cl for few rows.
#pragma once

#include "tiled_product.hpp"

namespace assay::portable {

class ScaledProduct : public TiledProduct {
 protected:
  /// `active` is how many groups share the rows.
  static Value scaled_knobs(const Job& job, const QuantisedGemmParams& gemm, uint64_t active = 1);
  /// `groups` is 0 for a `gemm`.
  void add_scaled(const Job& job, const Value& knobs, const QuantisedGemmParams& gemm,
                  uint64_t groups = 0);
};

}  // namespace assay::portable
