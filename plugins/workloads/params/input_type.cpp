#include "input_type.hpp"

#include <assay/dtype.hpp>

namespace assay {

InputType::InputType(const Value& params)
    : is_tf32(params["dtype"] == "tf32"),
      dtype(is_tf32 ? ASSAY_F32 : dtype_named(params["dtype"].text())) {}

std::string InputType::type_name() const { return is_tf32 ? "tf32" : dtype_name(dtype); }

Field input_type_field(const char* help) {
  return choice_field("dtype", help, {"f32", "f64", "f16", "bf16", "tf32"});
}

}  // namespace assay
