#include "grouped_gemm.hpp"

#include <algorithm>

#include <assay/dtype.hpp>

namespace assay {

std::vector<Field> GroupedGemmParams::fields() {
  std::vector<Field> all{
      size_field("groups", "matrices in b, such as experts").range(1, 65536).fallback("8"),
      size_field("m", "rows of d, in all groups together").range(1, 0x1p31 - 1).fallback("1024"),
      size_field("n", "columns of d").fallback("1024"),
      size_field("k", "products in each element of d").fallback("n"),
      integer_field("active", "groups that get rows").range(1).fallback("min(groups, m)"),
      real_field("skew", "the groups' sizes go as rank^-skew").range(0, 16).fallback("0.5"),
      bool_field("trans_b", "each matrix of b is stored as n by k").fallback("true"),
  };
  for (const Field& field : type_fields(false)) all.push_back(field);
  return all;
}

GroupedGemmParams::GroupedGemmParams(const Value& params)
    : Quantisation(params),
      groups(params["groups"].count()),
      m(params["m"].count()),
      n(params["n"].count()),
      k(params["k"].count()),
      active(params["active"].count()),
      skew(params["skew"].real()),
      dtype(dtype_named(params["dtype"].text())),
      out_dtype(dtype_named(params["out_dtype"].text())),
      acc_dtype(is_integer(dtype) ? ASSAY_I32 : ASSAY_F32),
      trans_b(params["trans_b"].flag()) {
  if (active > std::min(groups, m)) throw Invalid("active must be at most groups, and at most m");
}

Value as_plain_gemm(Value params) {
  const GroupedGemmParams grouped(params);
  const Value::Map rest{{"batch", 1},
                        {"acc_dtype", dtype_name(grouped.acc_dtype)},
                        {"trans_a", false},
                        {"lda", grouped.k},
                        {"ldb", grouped.trans_b ? grouped.k : grouped.n},
                        {"ldc", grouped.n},
                        {"ldd", grouped.n},
                        {"alpha", 1.0},
                        {"beta", 0.0},
                        {"bias", "none"},
                        {"activation", "none"},
                        {"factor_dim", "none"}};
  for (const auto& [name, value] : rest) params.set(name, value);
  return params;
}

}  // namespace assay
