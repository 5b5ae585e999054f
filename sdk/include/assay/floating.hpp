// The floating-point types that workloads compute in, and how far rounding may move an answer.
#pragma once

#include <cmath>
#include <limits>

#include <assay/dtype.hpp>
#include <assay/schema.hpp>

namespace assay {

/// The usual `dtype` parameter, or another that names a floating-point type.
inline Field dtype_field(const char* name = "dtype", const char* help = "the elements' type") {
  return choice_field(name, help, {"f32", "f64", "f16", "bf16"});
}

/// As with_type, for the floating-point types alone.
template <class Body>
decltype(auto) with_float_type(assay_dtype dtype, Body&& body) {
  switch (dtype) {
    case ASSAY_F32: return body(float{});
    case ASSAY_F64: return body(double{});
    case ASSAY_F16: return body(Float16{});
    case ASSAY_BF16: return body(BFloat16{});
    default: throw Unsupported(dtype_name(dtype) + " is not a floating-point type");
  }
}

struct Precision {
  double roundoff;   ///< u: rounding to nearest moves a number by at most this share of it,
  double underflow;  ///< or, near zero, by this much. Only f16 must keep its subnormals.
  double largest;

  /// Every whole number up to this one is exact.
  double exact_up_to() const { return 1 / roundoff; }
};

inline Precision precision_of(assay_dtype dtype) {
  switch (dtype) {
    case ASSAY_F32: return {0x1p-24, 0x1p-126, std::numeric_limits<float>::max()};
    case ASSAY_F64: return {0x1p-53, 0x1p-1022, std::numeric_limits<double>::max()};
    case ASSAY_F16: return {0x1p-11, 0x1p-25, 65504};
    case ASSAY_BF16: return {0x1p-8, 0x1p-126, 0x1.fep127};
    default: return {0, 0, std::numeric_limits<double>::max()};
  }
}

/// 16-bit types compute in f32, and round once as they store.
constexpr assay_dtype computed_in(assay_dtype dtype) {
  return dtype == ASSAY_F64 ? ASSAY_F64 : ASSAY_F32;
}

/// The value as the type stores it.
inline double rounded(assay_dtype dtype, double value) {
  return with_type(dtype, [&]<class Stored>(Stored) {
    using Through = std::conditional_t<std::is_class_v<Stored>, float, Stored>;
    return static_cast<double>(Stored(static_cast<Through>(value)));
  });
}

/// The error allowed to a sum of terms of both signs, as a share of the sum of their magnitudes.
/// Such a sum's rounding errors and its magnitudes both grow in step with its length, in any order
/// of adding, so one factor serves every length. It does not hold for terms of one sign.
inline double sum_tolerance(assay_dtype accumulator) {
  return 16 * precision_of(accumulator).roundoff;
}

/// The same for `depth` products that matrix units may add. Those take 16-bit inputs and truncate,
/// so their errors share a sign: each is a share of a partial sum that grows as sqrt(depth).
inline double product_tolerance(assay_dtype inputs, assay_dtype accumulator, uint64_t depth) {
  const double drift = dtype_bytes(inputs) == 2 ? 4 * std::sqrt(static_cast<double>(depth)) : 0;
  return sum_tolerance(accumulator) + drift * precision_of(accumulator).roundoff;
}

}  // namespace assay
