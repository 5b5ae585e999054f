#include "peak.hpp"

#include <assay/dtype.hpp>
#include <assay/error.hpp>

#include "quantisation.hpp"

namespace assay {

std::vector<Field> PeakParams::fields() {
  static const std::string unit =
      is_narrow_expression("dtype").append(" || dtype == 'tf32' ? 'matrix' : 'vector'");
  return {
      choice_field("dtype", "the type of the arithmetic",
                   {"f32", "f64", "f16", "bf16", "tf32", "i8", "i4", "f8e4m3", "f8e5m2", "f4e2m1"}),
      choice_field("unit", "the units that do it", {"vector", "matrix"}).fallback(unit.c_str()),
      integer_field("steps", "multiply-adds in each chain")
          .range(1, 0x1p24)
          .fallback("dtype == 'f8e4m3' || dtype == 'f8e5m2' ? 120 : "
                    "dtype == 'i8' || dtype == 'i4' || dtype == 'f4e2m1' ? 1024 : "
                    "unit == 'matrix' ? (dtype == 'f32' ? 256 : (dtype == 'f64' ? 256 : 4096))"
                    " : (dtype == 'bf16' ? 256 : 2048)"),
      size_field("n", "independent chains")
          .fallback("first_known(device.compute_units, device.kind == 'gpu' ? 64 : 4)"
                    " * (unit == 'matrix' ? 128 * steps : 2^28) / steps"),
  };
}

PeakParams::PeakParams(const Value& params, Types types)
    : InputType(params),
      on_matrix_units(params["unit"] == "matrix"),
      steps(params["steps"].count()),
      n(params["n"].count()) {
  if ((is_tf32 || is_narrow(dtype)) && !on_matrix_units)
    throw Invalid("unit must be matrix for " + type_name().append(": no other has it"));
  if (is_narrow(dtype) && types == wide_only)
    throw Unsupported("it has no arithmetic in " + type_name());
}

}  // namespace assay
