#include "quantisation.hpp"

#include <array>

#include <assay/tensor.hpp>

#include "choice.hpp"

namespace assay {
namespace {

constexpr std::array scaling_names{"none", "tensor", "row", "block"};

Field operand_type_field(const char* name, const char* help, bool all_floats) {
  if (all_floats) {
    return choice_field(
        name, help,
        {"f32", "f64", "f16", "bf16", "tf32", "i8", "i4", "f8e4m3", "f8e5m2", "f4e2m1"});
  }
  return choice_field(name, help, {"f32", "f16", "bf16", "i8", "i4", "f8e4m3", "f8e5m2", "f4e2m1"});
}

Field scaling_field(const char* name, const char* help) {
  return choice_field(name, help, {"none", "tensor", "row", "block"});
}

assay_dtype stored_type(const Value& name) {
  return name == "tf32" ? ASSAY_F32 : dtype_named(name.text());
}

Scales scales_named(const Value& params, const char* name, const char* lines) {
  const auto by = choice_named<Scaling>(scaling_names, params[name].text());
  const uint64_t k = params["k"].count();
  const uint64_t block = by == Scaling::block ? params["scale_block"].count() : k;
  if (by == Scaling::block && block % 2 != 0) throw Invalid("scale_block must be even");
  return {by, dtype_named(params["scale_dtype"].text()), block, ceil_div(k, block),
          params[lines].count()};
}

void require_fitting_operands(const Value& params, assay_dtype a, assay_dtype b) {
  if (params["b_dtype"] != params["dtype"]) {
    if (!is_narrow(b)) throw Invalid("b_dtype must be dtype, or a type of 8 or 4 bits");
    if (a == ASSAY_F64 || params["dtype"] == "tf32")
      throw Invalid("dtype is too wide for quantised weights; make it f32, f16 or bf16");
    if (is_narrow(a) && is_integer(a) != is_integer(b))
      throw Invalid("b_dtype and dtype must both be integers or both floats, when both are narrow");
  }
  if (params["k"].count() % 2 != 0 && (dtype_bits(a) == 4 || dtype_bits(b) == 4))
    throw Invalid("k must be even, as two values of 4 bits share a byte");
}

}  // namespace

std::string is_narrow_expression(const std::string& parameter) {
  std::string text;
  for (const char* type : {"i8", "i4", "f8e4m3", "f8e5m2", "f4e2m1"})
    text.append(text.empty() ? "" : " || ").append(parameter).append(" == '").append(type) += '\'';
  return text;
}

std::vector<Field> Quantisation::type_fields(bool all_floats) {
  static const std::string a_scale = is_narrow_expression("dtype").append(" ? scale : 'none'");
  static const std::string out_dtype =
      std::string(
          "(dtype == 'i8' || dtype == 'i4') && scale == 'none' && a_scale == 'none' ? 'i32' : ")
          .append(is_narrow_expression("dtype"))
          .append(" ? 'bf16' : dtype == 'tf32' ? 'f32' : dtype");
  Field out =
      all_floats
          ? choice_field("out_dtype", "the type of c and d", {"f32", "f64", "f16", "bf16", "i32"})
          : choice_field("out_dtype", "the type of d", {"f32", "f16", "bf16", "i32"});
  return {
      operand_type_field("dtype", "the type of a, and unless b_dtype is set, of b", all_floats),
      operand_type_field("b_dtype", "the type of b, the weights", all_floats).fallback("dtype"),
      scaling_field("scale", "what shares a scale in a narrow b"),
      scaling_field("a_scale", "what shares a scale in a narrow a").fallback(a_scale.c_str()),
      choice_field("scale_dtype", "the type of the scales",
                   {"f32", "f16", "bf16", "f8e8m0", "f8e4m3"})
          .fallback("b_dtype == 'f4e2m1' && scale == 'block' ? 'f8e8m0' : 'f32'"),
      integer_field("scale_block", "steps along k in a block")
          .range(2)
          .fallback("scale_dtype == 'f8e8m0' ? 32 : scale_dtype == 'f8e4m3' ? 16 : 128"),
      out.fallback(out_dtype.c_str()),
  };
}

Quantisation::Quantisation(const Value& params)
    : b_dtype(stored_type(params["b_dtype"])),
      a_scales(scales_named(params, "a_scale", "m")),
      b_scales(scales_named(params, "scale", "n")) {
  const assay_dtype a_dtype = stored_type(params["dtype"]);
  require_fitting_operands(params, a_dtype, b_dtype);
  if (b_scales && !is_narrow(b_dtype))
    throw Invalid("scale is for weights of 8 or 4 bits; set dtype or b_dtype to such a type");
  if (a_scales && !is_narrow(a_dtype))
    throw Invalid("a_scale is for an a of 8 or 4 bits; set dtype to such a type");
  if (!a_scales && !b_scales && b_scales.dtype != ASSAY_F32)
    throw Invalid("scale_dtype has no scales to apply to; set scale to tensor, row or block");
  if (params["out_dtype"] == "i32" && (!is_integer(a_dtype) || a_scales || b_scales))
    throw Invalid("out_dtype can be i32 only for integers without scales; make it f32");
  if (params["out_dtype"] == "f64" && is_quantised())
    throw Invalid("out_dtype is wider than quantised sums; make it f32");
}

bool Quantisation::is_quantised() const { return is_narrow(b_dtype); }

}  // namespace assay
