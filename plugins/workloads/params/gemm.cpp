#include "gemm.hpp"

#include <array>
#include <cmath>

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
  static const std::string trans_b = is_narrow_expression("b_dtype").append(" ? 'true' : 'false'");
  std::vector<Field> all{
      size_field("m", "rows of d").fallback("1024"),
      size_field("n", "columns of d").fallback("m"),
      size_field("k", "products in each element of d").fallback("m"),
      integer_field("batch", "independent products").range(1).fallback("1"),
  };
  const std::vector<Field> rest{
      choice_field("acc_dtype", "the type of the sums, and if it is a float, of factor",
                   {"f32", "f64", "i32"})
          .fallback("dtype == 'f64' ? 'f64' : dtype == 'i8' || dtype == 'i4' ? 'i32' : 'f32'"),
      bool_field("trans_a", "a is stored as k by m"),
      bool_field("trans_b", "b is stored as n by k").fallback(trans_b.c_str()),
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
  for (const Field& field : Quantisation::type_fields(true)) all.push_back(field);
  for (const Field& field : rest) all.push_back(field);
  return all;
}

bool GemmParams::is_quantised(const Value& params) {
  return params["b_dtype"] != "tf32" && is_narrow(dtype_named(params["b_dtype"].text()));
}

GemmParams::GemmParams(const Value& params) : GemmParams(params, AnyTypes{}) {
  if (!is_quantised(params)) return;
  throw Unsupported(std::string("it has no GEMM of ")
                        .append(type_name())
                        .append(" by ")
                        .append(params["b_dtype"].text()));
}

GemmParams::GemmParams(const Value& params, AnyTypes /*tag*/)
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
  if (is_integer(acc_dtype) != is_integer(dtype))
    throw Invalid("acc_dtype must be i32 if dtype is an integer, and only then");
}

QuantisedGemmParams::QuantisedGemmParams(const Value& params)
    : GemmParams(params, AnyTypes{}), Quantisation(params) {
  if (is_quantised() && acc_dtype == ASSAY_F64)
    throw Invalid("acc_dtype is too wide for quantised operands; make it f32");
  if (dtype_bits(dtype) == 4 && trans_a)
    throw Invalid("trans_a must be false, as 4 bits are packed along k");
  if (dtype_bits(b_dtype) == 4 && !trans_b)
    throw Invalid("trans_b must be true, as 4 bits are packed along k");
  if (dtype_bits(dtype) == 4 && lda % 2 != 0) throw Invalid("lda must be even for 4 bits");
  if (dtype_bits(b_dtype) == 4 && ldb % 2 != 0) throw Invalid("ldb must be even for 4 bits");
  const bool is_whole = alpha == std::trunc(alpha) && beta == std::trunc(beta);
  if (out_dtype == ASSAY_I32 && (has_fused_epilogue() || !is_whole)) {
    throw Invalid(
        "out_dtype i32 takes whole alpha and beta, and no bias, activation or factor; "
        "make it f32");
  }
}

}  // namespace assay
