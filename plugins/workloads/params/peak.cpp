#include "peak.hpp"

#include <assay/error.hpp>

namespace assay {

std::vector<Field> PeakParams::fields() {
  return {
      input_type_field("the type of the arithmetic"),
      choice_field("unit", "the units that do it", {"vector", "matrix"})
          .fallback("dtype == 'tf32' ? 'matrix' : 'vector'"),
      integer_field("steps", "multiply-adds in each chain")
          .range(1, 0x1p24)
          .fallback("unit == 'matrix' ? (dtype == 'f32' ? 256 : (dtype == 'f64' ? 256 : 4096))"
                    " : (dtype == 'bf16' ? 256 : 2048)"),
      size_field("n", "independent chains")
          .fallback("first_known(device.compute_units, device.kind == 'gpu' ? 64 : 4)"
                    " * (unit == 'matrix' ? 128 * steps : 2^28) / steps"),
  };
}

PeakParams::PeakParams(const Value& params)
    : InputType(params),
      on_matrix_units(params["unit"] == "matrix"),
      steps(params["steps"].count()),
      n(params["n"].count()) {
  if (is_tf32 && !on_matrix_units) throw Invalid("unit must be matrix for tf32: no other has it");
}

}  // namespace assay
