// Data types: their names, sizes and precision, and their conversions to and from double.
#pragma once

#include <array>
#include <bit>
#include <cfloat>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <assay/error.hpp>
#include <assay/narrow_types.hpp>
#include <assay/tensor.h>

namespace assay {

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

struct Precision {
  double roundoff;   ///< u: rounding to nearest moves a number by at most this share of it,
  double underflow;  ///< or, near zero, by this much. f32, f64 and bf16 may flush to zero.
  double largest;

  /// Every whole number up to this one is exact.
  double exact_up_to() const { return 1 / roundoff; }
};

// The table of types. A row has the name, the ABI's code, the C++ type that stores an element and
// converts it, and the Precision. All else about types follows from it. Integers are exact.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and case labels.
#define ASSAY_FLOATING_TYPES(ROW)                            \
  ROW("f32", ASSAY_F32, float, 0x1p-24, 0x1p-126, FLT_MAX)   \
  ROW("f64", ASSAY_F64, double, 0x1p-53, 0x1p-1022, DBL_MAX) \
  ROW("f16", ASSAY_F16, Float16, 0x1p-11, 0x1p-25, 65504)    \
  ROW("bf16", ASSAY_BF16, BFloat16, 0x1p-8, 0x1p-126, 0x1.fep127)
#define ASSAY_TYPES(ROW)                                              \
  ASSAY_FLOATING_TYPES(ROW)                                           \
  ROW("i32", ASSAY_I32, int32_t, 0, 0, DBL_MAX)                       \
  ROW("i64", ASSAY_I64, int64_t, 0, 0, DBL_MAX)                       \
  ROW("u8", ASSAY_U8, uint8_t, 0, 0, DBL_MAX)                         \
  ROW("u32", ASSAY_U32, uint32_t, 0, 0, DBL_MAX)                      \
  ROW("u64", ASSAY_U64, uint64_t, 0, 0, DBL_MAX)                      \
  ROW("i8", ASSAY_I8, int8_t, 0, 0, DBL_MAX)                          \
  ROW("i4", ASSAY_I4, Int4, 0, 0, DBL_MAX)                            \
  ROW("f8e4m3", ASSAY_F8E4M3, Float8E4M3, 0x1p-4, 0x1p-10, 448)       \
  ROW("f8e5m2", ASSAY_F8E5M2, Float8E5M2, 0x1p-3, 0x1p-17, 57344)     \
  ROW("f8e8m0", ASSAY_F8E8M0, Float8E8M0, 1.0 / 3, 0x1p-127, 0x1p127) \
  ROW("f4e2m1", ASSAY_F4E2M1, Float4E2M1, 0x1p-2, 0x1p-2, 6)

// clang-format off
#define ASSAY_NAME_ROW(name, dtype, ...) std::pair<std::string_view, assay_dtype>{name, dtype},
#define ASSAY_PRECISION_ROW(name, dtype, Stored, ...) case dtype: return {__VA_ARGS__};
#define ASSAY_CALL_ROW(name, dtype, Stored, ...) case dtype: return body(Stored{});
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

inline constexpr std::array dtype_names{ASSAY_TYPES(ASSAY_NAME_ROW)};

/// Of one value.
constexpr uint64_t dtype_bits(assay_dtype dtype) { return dtype >> 8U & 0xffU; }
/// Of one element, which may be a packed pair.
constexpr uint64_t dtype_bytes(assay_dtype dtype) { return (dtype_bits(dtype) + 7) / 8; }

constexpr bool is_integer(assay_dtype dtype) { return (dtype & 0xffU) <= 1; }
constexpr bool is_narrow(assay_dtype dtype) { return dtype_bits(dtype) <= 8; }

/// The type that a solution gets for a workload's. They differ only for 4 bits: see tensor.h.
constexpr assay_dtype packed_type(assay_dtype dtype) {
  if (dtype == ASSAY_I4) return ASSAY_I4X2;
  return dtype == ASSAY_F4E2M1 ? ASSAY_F4E2M1X2 : dtype;
}
constexpr assay_dtype unpacked_type(assay_dtype dtype) {
  if (dtype == ASSAY_I4X2) return ASSAY_I4;
  return dtype == ASSAY_F4E2M1X2 ? ASSAY_F4E2M1 : dtype;
}

/// A plugin's tensor may have any of DLPack's types. One that is not in the table is named by its
/// code and its bits.
ASSAY_OUT_OF_LINE std::string dtype_name(assay_dtype dtype) {
  for (const auto& [name, known] : dtype_names) {
    if (known == dtype) return std::string(name);
    if (known == unpacked_type(dtype)) return std::string(name).append("x2");
  }
  if (dtype == ASSAY_TF32) return "tf32";
  return "dlpack" + std::to_string(dtype & 0xffU) + "_" + std::to_string(dtype >> 8U & 0xffU);
}

ASSAY_OUT_OF_LINE assay_dtype dtype_named(std::string_view name) {
  for (const auto& [known, dtype] : dtype_names) {
    if (known == name) return dtype;
  }
  throw Invalid("unknown data type \"" + std::string(name) + "\"");
}

namespace detail {
[[noreturn]] ASSAY_OUT_OF_LINE void refuse_dtype(assay_dtype dtype, const char* reason) {
  throw Unsupported(dtype_name(dtype) + reason);
}
}  // namespace detail

/// This and all the functions below throw Unsupported for a type that is not in the table.
inline Precision precision_of(assay_dtype dtype) {
  switch (dtype) {
    ASSAY_TYPES(ASSAY_PRECISION_ROW)  // NOLINT(bugprone-branch-clone)
    case ASSAY_TF32: return {0x1p-11, 0x1p-126, 0x1.ffcp127};
    default: detail::refuse_dtype(dtype, " is not a type whose precision assay knows");
  }
}

/// Calls `body` with a value of the C++ type that stores `dtype`.
template <class Body>
decltype(auto) with_type(assay_dtype dtype, Body&& body) {
  switch (dtype) {
    ASSAY_TYPES(ASSAY_CALL_ROW)
    default: detail::refuse_dtype(dtype, " is not a type that assay can convert");
  }
}

/// As with_type, for the floating-point types of 16 bits or more.
template <class Body>
decltype(auto) with_float_type(assay_dtype dtype, Body&& body) {
  switch (dtype) {
    ASSAY_FLOATING_TYPES(ASSAY_CALL_ROW)
    default: detail::refuse_dtype(dtype, " is not one of f32, f64, f16 and bf16");
  }
}

#undef ASSAY_NAME_ROW
#undef ASSAY_PRECISION_ROW
#undef ASSAY_CALL_ROW

namespace detail {
template <class Stored>
Stored stored_as(double value) {
  constexpr bool from_float = std::is_class_v<Stored> && sizeof(Stored) == 2;
  return static_cast<Stored>(static_cast<std::conditional_t<from_float, float, double>>(value));
}
}  // namespace detail

ASSAY_OUT_OF_LINE void decode(assay_dtype dtype, const void* from, std::span<double> to) {
  with_type(dtype, [&]<class Stored>(Stored) {
    const auto* elements = static_cast<const Stored*>(from);
    for (size_t i = 0; i < to.size(); ++i) to[i] = static_cast<double>(elements[i]);
  });
}

ASSAY_OUT_OF_LINE void encode(assay_dtype dtype, std::span<const double> from, void* to) {
  with_type(dtype, [&]<class Stored>(Stored) {
    auto* elements = static_cast<Stored*>(to);
    for (size_t i = 0; i < from.size(); ++i) elements[i] = detail::stored_as<Stored>(from[i]);
  });
}

/// The value as the type stores it.
inline double rounded(assay_dtype dtype, double value) {
  return with_type(dtype, [&]<class Stored>(Stored) {
    return static_cast<double>(detail::stored_as<Stored>(value));
  });
}

}  // namespace assay
