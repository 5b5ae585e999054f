#include "shader.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <assay/dtype.hpp>
#include <assay/error.hpp>

namespace assay::d3d12 {

std::optional<NumericType> numeric_type(std::string_view name, bool has_16_bit_types) {
  uint32_t components = 1;
  if (!name.empty() && name.back() >= '1' && name.back() <= '4') {
    components = name.back() - '0';
    name.remove_suffix(1);
  }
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
    if (name == hlsl) return NumericType{dtype, components};
  }
  return std::nullopt;
}

void add_member(std::vector<Constant>& constants, const std::string& name, const NumericType& type,
                uint32_t offset_bytes, uint32_t elements) {
  const auto bytes = static_cast<uint32_t>(dtype_bytes(dtype_named(type.dtype)));
  const uint32_t stride_bytes = (bytes * type.components + 15) / 16 * 16;
  for (uint32_t element = 0; element < std::max(elements, 1U); ++element) {
    const std::string whole = elements == 0 ? name : fmt::format("{}[{}]", name, element);
    for (uint32_t at = 0; at < type.components; ++at) {
      constants.push_back({type.components == 1 ? whole : fmt::format("{}.{}", whole, "xyzw"[at]),
                           type.dtype, offset_bytes + element * stride_bytes + at * bytes});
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
  throw Invalid(fmt::format(
      "the constant {} cannot be given scalars; declare it as numbers, vectors or arrays of those",
      name));
}

}  // namespace assay::d3d12
