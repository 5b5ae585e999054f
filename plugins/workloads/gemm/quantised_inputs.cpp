#include "quantised_inputs.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

namespace assay::gemm {
namespace {

/// The 8-bit floats reach far, so they are spread evenly as a real tensor's values are. The others
/// take every code.
CodeTable usual_values(assay_dtype dtype, bool is_scaled) {
  if (dtype != ASSAY_F8E4M3 && dtype != ASSAY_F8E5M2) return CodeTable::every_code(dtype);
  return {dtype, [=](uint8_t at) { return (at - 127.5) / (is_scaled ? 4 : 64); }};
}

/// Mostly the lowest two values, so that products share a sign and neighbours are both the largest.
CodeTable extreme_values(assay_dtype dtype) {
  const double lowest = dtype == ASSAY_I8 ? -128 : -8;
  return {dtype, [=](uint8_t at) { return at % 8 == 0 ? -lowest - 1 : lowest + at / 8 % 2; }};
}

}  // namespace

QuantisedInputs::Tables::Tables(assay_dtype dtype, const Scales& scales)
    : reals(usual_values(dtype, bool{scales})),
      codes(CodeTable::every_code(dtype)),
      extremes(extreme_values(dtype)) {}

QuantisedInputs::QuantisedInputs(const Gemm& gemm) : gemm_(gemm) {
  if (is_narrow(gemm.dtype)) a_.emplace(gemm.dtype, gemm.a_scales);
  if (is_narrow(gemm.b_dtype)) b_.emplace(gemm.b_dtype, gemm.b_scales);
}

bool QuantisedInputs::makes(size_t tensor) const {
  return gemm_.is_quantised() &&
         (tensor <= gemm_.b.tensor || tensor == gemm_.scales_of_a || tensor == gemm_.scales_of_b);
}

void QuantisedInputs::fill(Pattern pattern, uint64_t seed, const assay_elements& into) const {
  if (pattern == Pattern::one_term) return fill_input(gemm_, pattern, seed, into);
  if (into.tensor > gemm_.b.tensor) return fill_scales(pattern, seed, into);
  fill_operand(pattern, seed, into);
  if (pattern == Pattern::codes && into.tensor == gemm_.a.tensor)
    keep_one_step_of_each_row(seed, into);
}

void QuantisedInputs::fill_operand(Pattern pattern, uint64_t seed,
                                   const assay_elements& into) const {
  const assay_dtype dtype = gemm_.tensors[into.tensor].dtype;
  const bool is_a = into.tensor == gemm_.a.tensor;
  const std::optional<Tables>& tables = is_a ? a_ : b_;
  if (pattern == Pattern::integers) {
    fill_whole_operand(gemm_, seed, into);
  } else if (pattern == Pattern::cancelling && is_a) {
    // With more terms the highest partial sum would leave f32 too few digits.
    fill_whole(into, dtype, seed,
               Integers{4, 1, std::min(32768 / static_cast<double>(gemm_.k), 1.0)});
  } else if (pattern == Pattern::cancelling) {
    fill_whole(into, dtype, seed, Integers{4, 1});
    gemm_.b.for_steps(into, 1, gemm_.k / 2, gemm_.k, [&](const assay_elements& part) {
      fill_whole(part, dtype, seed, Integers{4, -1});
    });
  } else if (!tables) {
    fill_random(into, dtype, seed);
  } else if (pattern == Pattern::reals) {
    tables->reals.fill(into, seed);
  } else {
    (pattern == Pattern::codes ? tables->codes : tables->extremes).fill(into, seed);
  }
}

/// Real scales bring the values near 1, and differ by up to four times. The others are powers of
/// two, which round nothing.
void QuantisedInputs::fill_scales(Pattern pattern, uint64_t seed,
                                  const assay_elements& into) const {
  const assay_dtype scaled = into.tensor == gemm_.scales_of_a ? gemm_.dtype : gemm_.b_dtype;
  const double usual = dtype_bits(scaled) == 8 ? 0x1p-5 : 0x1p-2;
  std::vector<double> values(into.count);
  const assay_elements wide{sizeof into, into.tensor, into.first, into.count, values.data()};
  if (pattern == Pattern::reals || pattern == Pattern::extremes) {
    fill_random(wide, ASSAY_F64, seed, Uniform{0.75 * usual, 1.25 * usual});
  } else {
    fill_random(wide, ASSAY_F64, seed, Integers{pattern == Pattern::cancelling ? 1U : 2U, 1});
    // No scaled weight may pass the range of f16.
    for (double& value : values) value /= pattern == Pattern::codes ? 2 : 1;
  }
  encode(gemm_.tensors[into.tensor].dtype, values, into.data);
}

void QuantisedInputs::keep_one_step_of_each_row(uint64_t seed, const assay_elements& into) const {
  const Random random(seed, gemm_.d);
  const uint64_t width = dtype_bytes(gemm_.dtype);
  const auto clear = [&](uint64_t first, uint64_t end) {
    first = std::max(first, into.first);
    end = std::min(end, into.first + into.count);
    if (first < end)
      std::memset(static_cast<char*>(into.data) + (first - into.first) * width, 0,
                  (end - first) * width);
  };
  const uint64_t k = gemm_.k;
  if (gemm_.a.lines_are_rows) {
    for (uint64_t row = into.first / k; row * k < into.first + into.count; ++row) {
      const uint64_t kept = row * k + random.choose(row, k);
      clear(row * k, kept);
      clear(kept + 1, (row + 1) * k);
    }
    return;
  }
  for (uint64_t at = into.first; at < into.first + into.count; ++at) {
    if (at / gemm_.m % k != random.choose(at % gemm_.m, k)) clear(at, at + 1);
  }
}

}  // namespace assay::gemm
