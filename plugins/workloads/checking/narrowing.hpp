// Inputs that show a kernel which rounds f32 operands to TF32, f16 or bf16.
#pragma once

#include <cmath>

#include <assay/tensor.hpp>
#include <assay/workload.h>

namespace assay {

/// Random inputs can hide that in a long sum: its bound grows as its length, and the error of
/// narrowed operands only as the root of it.
inline bool is_long_sum(uint64_t terms) { return terms > 16384; }

/// They can also hide it where a factor or the output has so few elements that every error may be
/// small by chance.
bool any_has_few_elements(const Tensor& left, const Tensor& right, const Tensor& output);

/// Numbers that every narrower type rounds to `lead`, which must have at most 8 binary digits. They
/// lie just short of halfway to the next number of 11 digits, so each loses about 2^-11 of itself,
/// whether it is rounded to nearest or cut short, and their losses add up.
class WorstToRound {
 public:
  explicit WorstToRound(double lead = 1)
      : lead_(lead), half_step_(std::copysign(std::ldexp(1.0, std::ilogb(lead) - 11), lead)) {}

  template <class Real>
  Real operator()(uint32_t word, Real /*type*/) const {
    return static_cast<Real>(lead_ +
                             half_step_ * (0.75 + 0x1p-27 * static_cast<int32_t>(word >> 8U)));
  }

 private:
  double lead_;
  double half_step_;
};

/// Cuts a run of f32 elements to the 11 binary digits of tf32.
void truncate_to_tf32(const assay_elements& run);

}  // namespace assay
