// The floating-point types that workloads compute in, and how far rounding may move an answer.
#pragma once

#include <cmath>

#include <assay/dtype.hpp>
#include <assay/schema.hpp>

namespace assay {

/// The usual `dtype` parameter, or another that names a floating-point type.
ASSAY_OUT_OF_LINE Field dtype_field(const char* name = "dtype",
                                    const char* help = "the elements' type") {
  return choice_field(name, help, {"f32", "f64", "f16", "bf16"});
}

/// 16-bit types compute in f32, and round once as they store.
constexpr assay_dtype computed_in(assay_dtype dtype) {
  return dtype == ASSAY_F64 ? ASSAY_F64 : ASSAY_F32;
}

/// The error allowed to a sum of terms of both signs, as a share of the sum of their magnitudes.
/// Such a sum's rounding errors and its magnitudes both grow in step with its length, in any order
/// of adding, so one factor serves every length. It does not hold for terms of one sign.
inline double sum_tolerance(assay_dtype accumulator) {
  return 16 * precision_of(accumulator).roundoff;
}

/// The same for `depth` products that matrix units may add. Those take 16 bits or fewer, and
/// truncate, so their errors share a sign: each is a share of a partial sum that grows as
/// sqrt(depth).
inline double product_tolerance(assay_dtype inputs, assay_dtype accumulator, uint64_t depth) {
  const double drift = dtype_bytes(inputs) <= 2 ? 4 * std::sqrt(static_cast<double>(depth)) : 0;
  return sum_tolerance(accumulator) + drift * precision_of(accumulator).roundoff;
}

}  // namespace assay
