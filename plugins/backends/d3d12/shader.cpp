#include "shader.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <assay/dtype.hpp>
#include <assay/error.hpp>

namespace assay::d3d12 {

std::optional<NumericType> numeric_type(std::string_view name, bool has_16_bit_types) {
  const auto take_size = [&]() -> uint32_t {
    if (name.empty() || name.back() < '1' || name.back() > '4') return 1;
    const uint32_t size = name.back() - '0';
    name.remove_suffix(1);
    return size;
  };
  const uint32_t columns = take_size();
  const bool is_matrix = name.ends_with('x');
  if (is_matrix) name.remove_suffix(1);
  const uint32_t rows = is_matrix ? take_size() : 1;
  if (name == "half") name = has_16_bit_types ? "float16_t" : "float";
  constexpr std::array<std::array<const char*, 2>, 15> dtypes{{{"float", "f32"},
                                                               {"float32_t", "f32"},
                                                               {"double", "f64"},
                                                               {"float64_t", "f64"},
                                                               {"float16_t", "f16"},
                                                               {"int", "i32"},
                                                               {"int32_t", "i32"},
                                                               {"int16_t", "i16"},
                                                               {"int64_t", "i64"},
                                                               {"uint", "u32"},
                                                               {"uint32_t", "u32"},
                                                               {"dword", "u32"},
                                                               {"bool", "u32"},
                                                               {"uint16_t", "u16"},
                                                               {"uint64_t", "u64"}}};
  for (const auto& [hlsl, dtype] : dtypes) {
    if (name == hlsl) return NumericType{dtype, columns, rows};
  }
  return std::nullopt;
}

void add_member(std::vector<Constant>& constants, const std::string& name, const NumericType& type,
                uint32_t offset_bytes, uint32_t elements) {
  const auto bytes = static_cast<uint32_t>(dtype_bytes(dtype_named(type.dtype)));
  const uint32_t lines = type.is_column_major ? type.columns : type.rows;
  const uint32_t line_bytes =
      (bytes * (type.is_column_major ? type.rows : type.columns) + 15) / 16 * 16;
  const uint32_t row_bytes = type.is_column_major ? bytes : line_bytes;
  const uint32_t column_bytes = type.is_column_major ? line_bytes : bytes;
  for (uint32_t element = 0; element < std::max(elements, 1U); ++element) {
    for (uint32_t at = 0; at < type.rows * type.columns; ++at) {
      const uint32_t row = at / type.columns;
      const uint32_t column = at % type.columns;
      std::string part = name;
      if (elements != 0) part += fmt::format("[{}]", element);
      if (type.rows > 1) part += fmt::format("[{}]", row);
      if (type.columns > 1) part += fmt::format(".{}", "xyzw"[column]);
      constants.push_back(
          {part, type.dtype,
           offset_bytes + element * lines * line_bytes + row * row_bytes + column * column_bytes});
    }
  }
}

void refuse_resource(const std::string& name) {
  throw Invalid(fmt::format(
      "{} cannot be given a tensor; declare it as a single StructuredBuffer, RWStructuredBuffer, "
      "ByteAddressBuffer or RWByteAddressBuffer, with no counter",
      name));
}

void refuse_member(const std::string& name) {
  throw Invalid(
      fmt::format("the constant {} cannot be given scalars; declare no array of structs, and no "
                  "type with min in its name",
                  name));
}

}  // namespace assay::d3d12
