#include "inputs.hpp"

#include <algorithm>
#include <cmath>

#include <assay/random.hpp>

#include "checking/narrow_inputs.hpp"
#include "checking/narrowing.hpp"
#include "checking/whole_products.hpp"

namespace assay::gemm {
namespace {

/// Whether a kernel that sums in f32 could keep this tensor in fewer digits than it has.
bool can_narrow(const Gemm& gemm, std::optional<size_t> tensor) {
  if (gemm.acc_dtype == ASSAY_F64 || !tensor) return false;
  const assay_dtype dtype = gemm.tensors[*tensor].dtype;
  return dtype == ASSAY_F32 || dtype == ASSAY_F64;
}

bool needs_one_term(const Gemm& gemm) {
  const bool few = any_has_few_elements(gemm.tensors[gemm.a.tensor], gemm.tensors[gemm.b.tensor],
                                        gemm.tensors[gemm.d]);
  const bool shows_in_d = can_narrow(gemm, gemm.d) &&
                          (gemm.c || gemm.factor || (few && can_narrow(gemm, gemm.a.tensor)));
  return shows_in_d || can_narrow(gemm, gemm.bias);
}

/// Inputs on which each element of d is one product, beta c and the bias, all of about one size and
/// each made of numbers that lose most in a narrower type.
///
/// A 16-bit d would round such a loss away. There the product is exact, and cancels the leading
/// digits of the bias, so that d is the very part that a narrower type drops.
///
/// Every narrow type holds 4, but not much else. So a quantised problem has 4 in both operands, as
/// far as alpha allows, and scales of 1.
class OneTerm {
 public:
  explicit OneTerm(const Gemm& gemm)
      : gemm_(gemm),
        cancels_(dtype_bytes(gemm.out_dtype) == 2),
        b_size_(gemm.is_quantised() ? 4
                                    : 16),  // The product takes d to where gelu is the identity.
        a_size_(16 / b_size_ * (gemm.alpha == 0 ? 1 : power_of_two(1 / gemm.alpha, gemm.dtype))),
        product_size_(gemm.alpha == 0 ? 16 : gemm.alpha * a_size_ * b_size_) {}

  void fill(uint64_t seed, const assay_elements& into) const {
    const assay_dtype dtype = gemm_.tensors[into.tensor].dtype;
    if (into.tensor == gemm_.a.tensor) {
      fill_operand(seed, into, cancels_ ? -a_size_ : a_size_);
      keep_one_step(Random(seed, gemm_.d).choose(0, gemm_.k), into);
    } else if (into.tensor == gemm_.b.tensor) {
      fill_operand(seed, into, b_size_);
    } else if (into.tensor == gemm_.scales_of_a || into.tensor == gemm_.scales_of_b) {
      fill_alike(into, 1);
    } else if (into.tensor == gemm_.factor) {
      fill_operand(seed, into, 1);
    } else if (into.tensor == gemm_.c) {
      fill_operand(seed, into, cancels_ ? 0 : power_of_two(product_size_ / gemm_.beta, dtype));
    } else {
      const double lead =
          cancels_ ? rounded_up_to_8_digits(product_size_) : power_of_two(product_size_, dtype);
      fill_random(into, dtype, seed, WorstToRound(lead));
    }
  }

 private:
  /// Near `wanted` and of its sign, as far as the type has room.
  static double power_of_two(double wanted, assay_dtype dtype) {
    const int reach = is_narrow(dtype) ? 0 : dtype == ASSAY_F16 ? 10 : 100;
    return std::copysign(std::ldexp(1.0, std::clamp(std::ilogb(wanted), -reach, reach)), wanted);
  }

  /// Upwards, so that relu hides nothing.
  static double rounded_up_to_8_digits(double x) {
    const int shift = 7 - std::ilogb(x);
    return std::ldexp(std::ceil(std::ldexp(x, shift)), -shift);
  }

  void fill_alike(const assay_elements& into, double value) const {
    encode(gemm_.tensors[into.tensor].dtype, std::vector<double>(into.count, value), into.data);
  }

  void fill_operand(uint64_t seed, const assay_elements& into, double lead) const {
    const assay_dtype dtype = gemm_.tensors[into.tensor].dtype;
    if (cancels_ || is_narrow(dtype)) {
      fill_alike(into, lead);
    } else {
      fill_random(into, dtype, seed, WorstToRound(lead));
    }
  }

  /// Makes zeros of all of a but that step along k.
  void keep_one_step(uint64_t step, const assay_elements& into) const {
    const uint64_t width = dtype_bytes(gemm_.dtype);
    const uint64_t kept = gemm_.a.lines_are_rows ? 1 : gemm_.m;  // Stored side by side.
    const uint64_t period = kept * gemm_.k;
    for (uint64_t at = 0; at < into.count;) {
      const uint64_t past = (into.first + at + period - step * kept) % period;
      const uint64_t run = std::min((past < kept ? kept : period) - past, into.count - at);
      if (past >= kept) std::fill_n(static_cast<char*>(into.data) + at * width, run * width, 0);
      at += run;
    }
  }

  const Gemm& gemm_;
  bool cancels_;
  double b_size_;
  double a_size_;        ///< With alpha's sign, so that an activation hides nothing.
  double product_size_;  ///< With alpha.
};

/// Uniform, with all but a share of the elements made zero.
struct SparseReals {
  double density;

  template <class Real>
  Real operator()(uint32_t word, Real type) const {
    const uint32_t lot = word * 0x9e3779b1U;  // Scrambled, or only small values would be kept.
    return lot < density * 0x1p32 ? Uniform{}(word, type) : 0;
  }
};

/// An activation would hide negative sums, so under one every term is made positive.
int sign_to_offset(const Gemm& gemm, double coefficient) {
  if (gemm.activation == Activation::none) return 0;
  return coefficient < 0 ? -1 : 1;
}

/// Scales of 1 or 2 leave less room for terms, so a quantised problem's are sparser. Then the
/// operand with fewer lines is the denser, or a single row would leave most steps along k unseen.
Integers whole_shape(const Gemm& gemm, bool is_a) {
  const uint64_t depth = gemm.k * (gemm.a_scales ? 4 : 1) * (gemm.b_scales ? 4 : 1);
  Integers shape =
      whole_factors(depth, gemm.out_dtype, sign_to_offset(gemm, is_a ? gemm.alpha : 1));
  if (!gemm.is_quantised()) return shape;
  const double lean = std::sqrt(static_cast<double>(gemm.n) / static_cast<double>(gemm.m));
  const double gain = std::clamp(lean, shape.density, 1 / shape.density);
  shape.density *= is_a ? gain : 1 / gain;
  return shape;
}

void fill_integers(const Gemm& gemm, uint64_t seed, const assay_elements& into) {
  if (into.tensor <= gemm.b.tensor) return fill_whole_operand(gemm, seed, into);
  const int sign = sign_to_offset(gemm, into.tensor == gemm.c ? gemm.beta : 1);
  fill_whole(into, gemm.tensors[into.tensor].dtype, seed,
             Integers{into.tensor == gemm.factor ? 2U : 4U, sign});
}

}  // namespace

void fill_whole_operand(const Gemm& gemm, uint64_t seed, const assay_elements& into) {
  const assay_dtype dtype = gemm.tensors[into.tensor].dtype;
  const bool is_a = into.tensor == gemm.a.tensor;
  const Integers shape = whole_shape(gemm, is_a);
  fill_whole(into, dtype, seed, shape);
  if (shape.density >= 1) return;
  // The first and last steps along k are dense, so that sparse inputs still show a dropped end.
  for (const uint64_t step : {uint64_t{0}, gemm.k - 1}) {
    (is_a ? gemm.a : gemm.b)
        .for_steps(into, dtype_bytes(dtype), step, step + 1, [&](const assay_elements& part) {
          fill_whole(part, dtype, seed, Integers{.sign = shape.sign});
        });
  }
}

std::vector<Pattern> patterns_of(const Gemm& gemm) {
  std::vector patterns{Pattern::reals};
  if (gemm.acc_dtype == ASSAY_I32) {
    patterns.push_back(Pattern::extremes);
  } else if (gemm.is_quantised()) {
    patterns.push_back(Pattern::codes);
    patterns.push_back(Pattern::cancelling);
  } else if (gemm.dtype == ASSAY_F32 && is_long_sum(gemm.k)) {
    patterns.push_back(Pattern::sparse_reals);
  }
  if (needs_one_term(gemm)) patterns.push_back(Pattern::one_term);
  patterns.push_back(Pattern::integers);
  return patterns;
}

void fill_input(const Gemm& gemm, Pattern pattern, uint64_t seed, const assay_elements& into) {
  if (pattern == Pattern::integers || gemm.tensors[into.tensor].dtype == ASSAY_I32) {
    fill_integers(gemm, seed, into);
  } else if (pattern == Pattern::one_term) {
    OneTerm(gemm).fill(seed, into);
  } else if (pattern == Pattern::sparse_reals && into.tensor == gemm.a.tensor) {
    fill_random(into, gemm.dtype, seed, SparseReals{64 / static_cast<double>(gemm.k)});
  } else {
    // Factors stay clear of zero, where they would hide a row or a column.
    const Uniform shape = into.tensor == gemm.factor ? Uniform{0.5, 1} : Uniform{};
    fill_random(into, gemm.tensors[into.tensor].dtype, seed, shape);
  }
}

}  // namespace assay::gemm
