// The parameters of `grouped_gemm`: d[r] = a[r] b[g], for offsets[g] <= r < offsets[g + 1].
#pragma once

#include <vector>

#include "quantisation.hpp"

namespace assay {

/// The offsets are an input, so nothing here says how many rows a group has.
struct GroupedGemmParams : Quantisation {
  /// The schema. Each member has the name of its field, but for `acc_dtype`, which has none.
  static std::vector<Field> fields();
  explicit GroupedGemmParams(const Value& params);

  uint64_t groups, m, n, k;
  uint64_t active;
  double skew;
  assay_dtype dtype, out_dtype, acc_dtype;
  bool trans_b;
};

/// The parameters of the `gemm` that a grouped one would be with one group.
Value as_plain_gemm(Value params);

}  // namespace assay
