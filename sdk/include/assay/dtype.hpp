// Data types: their names and sizes, and the way between each and double.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <assay/error.hpp>
#include <assay/tensor.h>

namespace assay {

inline constexpr std::array<std::pair<std::string_view, assay_dtype>, 9> dtype_names{{
    {"f32", ASSAY_F32},
    {"f64", ASSAY_F64},
    {"f16", ASSAY_F16},
    {"bf16", ASSAY_BF16},
    {"i32", ASSAY_I32},
    {"i64", ASSAY_I64},
    {"u8", ASSAY_U8},
    {"u32", ASSAY_U32},
    {"u64", ASSAY_U64},
}};

constexpr uint64_t dtype_bytes(assay_dtype dtype) { return ((dtype >> 8U & 0xffU) + 7) / 8; }

inline std::string dtype_name(assay_dtype dtype) {
  for (const auto& [name, known] : dtype_names) {
    if (known == dtype) return std::string(name);
  }
  return "dlpack" + std::to_string(dtype & 0xffU) + "_" + std::to_string(dtype >> 8U & 0xffU);
}

inline assay_dtype dtype_named(std::string_view name) {
  for (const auto& [known, dtype] : dtype_names) {
    if (known == name) return dtype;
  }
  throw Invalid("unknown data type \"" + std::string(name) + "\"");
}

/// The upper half of a float. Conversions round to nearest, ties to even.
struct BFloat16 {
  uint16_t bits = 0;

  BFloat16() = default;
  explicit BFloat16(float value) {
    const auto wide = std::bit_cast<uint32_t>(value);
    const bool nan = (wide & 0x7fffffffU) > 0x7f800000U;
    const uint32_t rounded = wide + 0x7fffU + (wide >> 16U & 1U);
    bits = static_cast<uint16_t>(nan ? wide >> 16U | 0x40U : rounded >> 16U);
  }
  operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16U); }
};

/// IEEE 754 binary16. Conversions round to nearest, ties to even.
struct Float16 {
  uint16_t bits = 0;

  Float16() = default;
  explicit Float16(float value) {
    const uint32_t magnitude = std::bit_cast<uint32_t>(value) & 0x7fffffffU;
    const uint32_t normal = (magnitude - rebias + 0xfffU + (magnitude >> 13U & 1U)) >> 13U;
    // Floats beside 0.5 are 2^-24 apart, as subnormal halves are, so the sum does the rounding.
    const uint32_t tiny = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) & 0xffffU;
    const uint32_t huge = pick(magnitude > 0x7f800000U, 0x7e00U, 0x7c00U);
    const uint32_t finite = pick(magnitude < std::bit_cast<uint32_t>(0x1p-14F), tiny, normal);
    const uint32_t narrow = pick(magnitude < std::bit_cast<uint32_t>(65536.0F), finite, huge);
    bits = static_cast<uint16_t>((std::bit_cast<uint32_t>(value) >> 16U & 0x8000U) | narrow);
  }
  operator float() const {
    const uint32_t magnitude = bits & 0x7fffU;
    const uint32_t normal = (magnitude << 13U) + pick(magnitude >= 0x7c00U, 2 * rebias, rebias);
    const float tiny = static_cast<float>(static_cast<int32_t>(magnitude)) * 0x1p-24F;
    const uint32_t wide = pick(magnitude < 0x400U, std::bit_cast<uint32_t>(tiny), normal);
    return std::bit_cast<float>((bits & 0x8000U) << 16U | wide);
  }

 private:
  static constexpr uint32_t rebias = (127U - 15U) << 23U;

  /// A branch around float arithmetic would keep a loop of conversions from vectorising.
  static constexpr uint32_t pick(bool first, uint32_t one, uint32_t other) {
    return other ^ ((one ^ other) & (0U - static_cast<uint32_t>(first)));
  }
};

/// Calls `body` with a value of the C++ type that stores `dtype`.
template <class Body>
decltype(auto) with_type(assay_dtype dtype, Body&& body) {
  switch (dtype) {
    case ASSAY_F32: return body(float{});
    case ASSAY_F64: return body(double{});
    case ASSAY_F16: return body(Float16{});
    case ASSAY_BF16: return body(BFloat16{});
    case ASSAY_I32: return body(int32_t{});
    case ASSAY_I64: return body(int64_t{});
    case ASSAY_U8: return body(uint8_t{});
    case ASSAY_U32: return body(uint32_t{});
    case ASSAY_U64: return body(uint64_t{});
    default: throw Unsupported("no conversion for the type " + dtype_name(dtype));
  }
}

inline void decode(assay_dtype dtype, const void* from, std::span<double> to) {
  with_type(dtype, [&]<class Stored>(Stored) {
    const auto* elements = static_cast<const Stored*>(from);
    for (size_t i = 0; i < to.size(); ++i) to[i] = static_cast<double>(elements[i]);
  });
}

inline void encode(assay_dtype dtype, std::span<const double> from, void* to) {
  with_type(dtype, [&]<class Stored>(Stored) {
    using Through = std::conditional_t<std::is_class_v<Stored>, float, Stored>;
    auto* elements = static_cast<Stored*>(to);
    for (size_t i = 0; i < from.size(); ++i) elements[i] = Stored(static_cast<Through>(from[i]));
  });
}

}  // namespace assay
