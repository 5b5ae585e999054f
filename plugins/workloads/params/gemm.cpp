#include "gemm.hpp"

#include <array>

#include <assay/floating.hpp>

#include "choice.hpp"

namespace assay {
namespace {

constexpr std::array activation_names{"none", "relu", "gelu"};
constexpr std::array factor_dim_names{"none", "m", "n"};

Field leading_field(const char* name, const char* help, const char* fallback) {
  return integer_field(name, help).range(1).fallback(fallback);
}

}  // namespace

const char* name_of(Activation activation) {
  return activation_names.at(static_cast<size_t>(activation));
}
const char* name_of(FactorDim dimension) {
  return factor_dim_names.at(static_cast<size_t>(dimension));
}

std::vector<Field> GemmParams::fields() {
  return {
      size_field("m", "rows of d").fallback("1024"),
      size_field("n", "columns of d").fallback("m"),
      size_field("k", "products in each element of d").fallback("m"),
      integer_field("batch", "independent products").range(1).fallback("1"),
      input_type_field("the type of a and b"),
      dtype_field("out_dtype", "the type of c and d").fallback("dtype == 'tf32' ? 'f32' : dtype"),
      choice_field("acc_dtype", "the type of the sums and of factor", {"f32", "f64"})
          .fallback("dtype == 'f64' ? 'f64' : 'f32'"),
      bool_field("trans_a", "a is stored as k by m"),
      bool_field("trans_b", "b is stored as n by k"),
      leading_field("lda", "elements between the stored rows of a", "trans_a ? m : k"),
      leading_field("ldb", "elements between the stored rows of b", "trans_b ? k : n"),
      leading_field("ldc", "elements between the rows of c", "n"),
      leading_field("ldd", "elements between the rows of d", "n"),
      real_field("alpha", "scales the product").fallback("1"),
      real_field("beta", "scales c, which is left out at 0").fallback("0"),
      choice_field("bias", "the type of a vector that is added to each row",
                   {"none", "f32", "f64", "f16", "bf16"}),
      choice_field("activation", "applied last", {"none", "relu", "gelu"}),
      choice_field("factor_dim", "the dimension along which a vector scales the product",
                   {"none", "m", "n"}),
  };
}

GemmParams::GemmParams(const Value& params)
    : InputType(params),
      batch(params["batch"].count()),
      m(params["m"].count()),
      n(params["n"].count()),
      k(params["k"].count()),
      out_dtype(dtype_named(params["out_dtype"].text())),
      acc_dtype(dtype_named(params["acc_dtype"].text())),
      trans_a(params["trans_a"].flag()),
      trans_b(params["trans_b"].flag()),
      lda(params["lda"].count()),
      ldb(params["ldb"].count()),
      ldc(params["ldc"].count()),
      ldd(params["ldd"].count()),
      alpha(params["alpha"].real()),
      beta(params["beta"].real()),
      activation(choice_named<Activation>(activation_names, params["activation"].text())),
      factor_dim(choice_named<FactorDim>(factor_dim_names, params["factor_dim"].text())) {
  if (params["bias"] != "none") bias_dtype = dtype_named(params["bias"].text());
  if (dtype_bytes(acc_dtype) < dtype_bytes(dtype)) {
    throw Invalid("acc_dtype is narrower than dtype; make it " + dtype_name(dtype));
  }
}

}  // namespace assay
