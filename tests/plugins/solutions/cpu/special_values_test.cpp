// Values that no workload's inputs have, given straight to the kernels that work on their bits.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include <gtest/gtest.h>

#include <assay/dtype.hpp>

#include "kernels/cpu/decoders.hpp"
#include "kernels/cpu/primitives.hpp"
#include "kernels/cpu/row_operators.hpp"

namespace assay::test {
namespace {

/// The kernels' exponential, and then a rounding to bf16.
constexpr double exp_error = 0.0018;
constexpr double bf16_roundoff = 0x1p-8;

BFloat16 bf16_of_bits(uint16_t bits) {
  BFloat16 value;
  value.bits = bits;
  return value;
}

/// swiglu's other input is all ones.
std::vector<float> one_bf16_row(cpu::Isa isa, cpu::RowOperator op, const std::vector<BFloat16>& x) {
  const std::vector<BFloat16> ones(x.size(), BFloat16(1.0F));
  std::vector<BFloat16> y(x.size());
  const cpu::RowOperands operands{x.data(), ones.data(), y.data(), x.size(), false};
  std::vector<std::byte> scratch(cpu::row_scratch_bytes(operands, ASSAY_BF16, op));
  cpu::row_kernel(isa, ASSAY_BF16, op)(operands, {0, 1}, scratch.data());
  return {y.begin(), y.end()};
}

TEST(SpecialValues, SwigluIsCloseForEveryFiniteGateOfBf16AndKeepsNan) {
  std::vector<BFloat16> gates;
  for (uint32_t bits = 0; bits <= UINT16_MAX; ++bits)
    gates.push_back(bf16_of_bits(static_cast<uint16_t>(bits)));
  for (const cpu::Isa isa : cpu::runnable_isas()) {
    const std::vector<float> y = one_bf16_row(isa, cpu::RowOperator::swiglu, gates);
    for (size_t at = 0; at < y.size(); ++at) {
      const double gate = static_cast<float>(gates[at]);
      ASSERT_EQ(std::isnan(y[at]), std::isnan(gate)) << "bits " << at;
      if (!std::isfinite(gate)) continue;
      const double silu = gate / (1 + std::exp(-gate));
      const double shut = 1e-31 * std::min(std::abs(gate), 72.0) + 1e-38;
      ASSERT_NEAR(y[at], silu, (exp_error + bf16_roundoff) * std::abs(silu) + shut) << gate;
    }
  }
}

TEST(SpecialValues, AHugeNegativeGateShutsSwigluInF32) {
  const std::array gates{-100.0F, -1e10F, -1e35F, -3e38F};
  const std::array ups{2.0F, 2.0F, 2.0F, 2.0F};
  for (const cpu::Isa isa : cpu::runnable_isas()) {
    std::array y = ups;
    cpu::row_kernel(isa, ASSAY_F32, cpu::RowOperator::swiglu)(
        {gates.data(), ups.data(), y.data(), y.size(), false}, {0, 1}, nullptr);
    for (const float each : y) EXPECT_NEAR(each, 0, 1e-32);
  }
}

TEST(SpecialValues, AttentionDoesNotDropAScoreThatIsNanOrInfinite) {
  for (const cpu::Isa isa : cpu::runnable_isas()) {
    for (const float score : {NAN, INFINITY}) {
      for (const size_t place : {0, 77, 99}) {
        std::array<float, 128> scores{};
        scores[place] = score;
        cpu::RunningSoftmax<float> softmax{0, 1};
        cpu::primitives_for<float>(isa).soften(scores.data(), 100, 1, softmax);
        EXPECT_TRUE(std::isnan(scores[place])) << score << " at " << place;
      }
    }
  }
}

TEST(SpecialValues, SoftmaxInBf16TakesMasksAndRowsOfAnyHeight) {
  for (const cpu::Isa isa : cpu::runnable_isas()) {
    for (const float height : {-3e38F, -1e6F, -7.0F, -0.0F, 0.0F, 1e6F, 3e38F}) {
      std::vector<BFloat16> x(131, BFloat16(-INFINITY));
      x[5] = x[130] = BFloat16(height);
      const std::vector<float> y = one_bf16_row(isa, cpu::RowOperator::softmax, x);
      for (size_t at = 0; at < y.size(); ++at)
        ASSERT_NEAR(y[at], at == 5 || at == 130 ? 0.5 : 0, 1e-36) << height << " at " << at;
    }
  }
}

TEST(SpecialValues, OneNanMakesAllOfASoftmaxInBf16Nan) {
  for (const cpu::Isa isa : cpu::runnable_isas()) {
    for (const uint16_t nan : {0x7f81, 0x7fc0, 0x7fff, 0xff81, 0xffc0, 0xffff}) {
      for (const size_t place : {0, 77, 130}) {
        std::vector<BFloat16> x(131, BFloat16(1.0F));
        x[place] = bf16_of_bits(nan);
        for (const float y : one_bf16_row(isa, cpu::RowOperator::softmax, x))
          ASSERT_TRUE(std::isnan(y)) << "bits " << nan << " at " << place;
      }
    }
  }
}

TEST(SpecialValues, EveryCodeOfAnE8m0ScaleIsRead) {
  std::array<uint8_t, 256> codes{};
  std::iota(codes.begin(), codes.end(), uint8_t{0});
  for (const cpu::Isa isa : cpu::runnable_isas()) {
    std::array<float, 256> scales{};
    cpu::decoders_for(isa).read_scales({reinterpret_cast<std::byte*>(codes.data()), ASSAY_F8E8M0},
                                       codes.size(), 0.5F, scales.data());
    for (int code = 0; code < 255; ++code) EXPECT_EQ(scales[code], std::ldexp(0.5F, code - 127));
    EXPECT_TRUE(std::isnan(scales[255]));
  }
}

}  // namespace
}  // namespace assay::test
