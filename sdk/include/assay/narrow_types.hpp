// The types of 8 and 4 bits, one value to a byte. They convert as the Python package ml_dtypes
// does.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>

namespace assay {

/// A float of the Open Compute Project's formats. Conversions round to nearest, ties to even.
/// `Largest` is the code of its largest number, and `Beyond` that of whatever rounds past it.
template <unsigned ExponentBits, unsigned FractionBits, uint8_t Largest, uint8_t Beyond,
          uint8_t Nan>
struct MiniFloat {
  uint8_t bits = 0;

  MiniFloat() = default;
  explicit MiniFloat(double value) {
    constexpr unsigned dropped = 52 - FractionBits;
    constexpr uint64_t below_half = (uint64_t{1} << (dropped - 1)) - 1;
    const uint64_t wide = std::bit_cast<uint64_t>(value) << 1U >> 1U;
    const auto magnitude = std::bit_cast<double>(wide);
    const uint64_t normal = ((wide + below_half + (wide >> dropped & 1U)) >> dropped) -
                            (uint64_t{1023 - bias} << FractionBits);
    // Doubles beside 2^52 are whole, so the sum does the rounding.
    const uint64_t tiny = std::bit_cast<uint64_t>(magnitude / least + 0x1p52) & 0xffU;
    uint64_t code = magnitude < least * (1U << FractionBits) ? tiny : normal;
    if (code > Largest) code = wide > uint64_t{0x7ff} << 52U ? Nan : Beyond;
    bits = static_cast<uint8_t>(std::bit_cast<int64_t>(value) < 0 ? code ^ sign : code);
  }
  operator float() const {
    const uint32_t code = bits & (sign - 1);
    const uint32_t normal = (code << (23 - FractionBits)) + ((127 - bias) << 23U);
    const auto tiny = std::bit_cast<uint32_t>(static_cast<float>(code) * least);
    uint32_t wide = code < 1U << FractionBits ? tiny : normal;
    if (code > Largest) wide = code == Beyond && Beyond != Nan ? 0x7f800000U : 0x7fc00000U;
    return std::bit_cast<float>((bits & sign) != 0 ? wide | 0x80000000U : wide);
  }

 private:
  static constexpr uint32_t sign = 1U << (ExponentBits + FractionBits);
  static constexpr uint32_t bias = (1U << (ExponentBits - 1)) - 1;
  static constexpr float least = 1.0F / (1U << (bias - 1 + FractionBits));
};

/// Up to 448. It has no infinity, so what is larger becomes NaN.
using Float8E4M3 = MiniFloat<4, 3, 0x7e, 0x7f, 0x7f>;
/// Up to 57344, with infinities: the upper half of an f16.
using Float8E5M2 = MiniFloat<5, 2, 0x7b, 0x7c, 0x7e>;
/// 0, 0.5, 1, 1.5, 2, 3, 4 and 6, with a sign. What is larger becomes 6, and NaN a zero.
using Float4E2M1 = MiniFloat<2, 1, 0x7, 0x7, 0x8>;

/// A scale: a power of two from 2^-127 to 2^127. Ties round up. Zero, what is negative and what is
/// too large become NaN.
struct Float8E8M0 {
  uint8_t bits = 0;

  Float8E8M0() = default;
  explicit Float8E8M0(double value) : bits(0xff) {
    if (!(value > 0 && value < 0x1.8p127)) return;
    const uint64_t exponent = (std::bit_cast<uint64_t>(value) + (uint64_t{1} << 51U)) >> 52U;
    bits = static_cast<uint8_t>(value < 0x1p-127 ? 0 : exponent - (1023 - 127));
  }
  operator float() const {
    if (bits == 0xff) return std::numeric_limits<float>::quiet_NaN();
    return bits == 0 ? 0x1p-127F : std::bit_cast<float>(uint32_t{bits} << 23U);
  }
};

/// From -8 to 7, in two's complement. A conversion drops the fraction; what does not fit becomes 0.
struct Int4 {
  uint8_t bits = 0;

  Int4() = default;
  explicit Int4(double value)
      : bits(static_cast<uint8_t>(value >= -8 && value < 8 ? static_cast<int>(value) & 0xf : 0)) {}
  operator float() const { return static_cast<float>(((bits & 0xf) ^ 8) - 8); }
};

}  // namespace assay
