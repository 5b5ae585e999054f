#include "layout.hpp"

#include <cmath>

#include <assay/floating.hpp>

namespace assay::gemm {

Gemm::Gemm(const Value& params, uint64_t group_count)
    : QuantisedGemmParams(params), groups(group_count), a{0, m, k, !trans_a}, b{1, n, k, trans_b} {
  require_sums_to_fit();
  const auto terms = static_cast<double>(k);
  require_in_range("alpha", alpha, is_quantised() ? 0x1p33 + 0x1p17 * terms : 32 * terms);
  require_in_range("beta", beta, 4);
  add_matrix("a", ASSAY_ROLE_IN, dtype, trans_a ? k : m, trans_a ? m : k, lda, batch);
  add_matrix("b", ASSAY_ROLE_IN, b_dtype, trans_b ? n : k, trans_b ? k : n, ldb, matrices_in_b());
  if (has_c()) c = add_matrix("c", ASSAY_ROLE_IN, out_dtype, m, n, ldc, batch);
  if (bias_dtype) bias = add(make_tensor("bias", ASSAY_ROLE_IN, *bias_dtype, {n}));
  if (has_factor()) {
    factor = add(
        make_tensor("factor", ASSAY_ROLE_IN, computed_in(acc_dtype), {factor_by_row() ? m : n}));
  }
  if (a_scales) scales_of_a = add_scales("a_scales", a_scales, batch);
  if (b_scales) scales_of_b = add_scales("b_scales", b_scales, matrices_in_b());
  if (groups > 0) offsets = add(make_tensor("offsets", ASSAY_ROLE_IN, ASSAY_I32, {groups + 1}));
  d = add_matrix("d", ASSAY_ROLE_OUT, out_dtype, m, n, ldd, batch);
}

void Gemm::require_sums_to_fit() const {
  if (acc_dtype != ASSAY_I32) return;
  const uint64_t largest_term = uint64_t{1} << (dtype_bits(dtype) + dtype_bits(b_dtype) - 2);
  const uint64_t most_terms = INT32_MAX / largest_term;
  if (k > most_terms)
    throw Invalid("k can take the sums past i32; make it at most " + std::to_string(most_terms));
  const double largest = std::abs(alpha) * static_cast<double>(k * largest_term);
  if (out_dtype == ASSAY_I32 && largest + 4 * std::abs(beta) > INT32_MAX)
    throw Invalid("out_dtype i32 cannot hold these sums with this alpha and beta; make it f32");
}

size_t Gemm::add_scales(const char* name, const Scales& scales, uint64_t matrices) {
  const auto of_sizes = [&](auto... sizes) {
    return add(matrices > 1 || (groups > 0 && &scales == &b_scales)
                   ? make_tensor(name, ASSAY_ROLE_IN, scales.dtype, {matrices, sizes...})
                   : make_tensor(name, ASSAY_ROLE_IN, scales.dtype, {sizes...}));
  };
  if (scales.by == Scaling::block) return of_sizes(scales.lines, scales.per_line);
  if (scales.by == Scaling::row) return of_sizes(scales.lines);
  return add(make_tensor(name, ASSAY_ROLE_IN, scales.dtype, {matrices}));
}

/// `scaled` is the most that it multiplies: only narrow inputs are above 4, and no factor is
/// above 2.
void Gemm::require_in_range(const std::string& name, double value, double scaled) const {
  const Precision sums = precision_of(computed_in(acc_dtype));
  const double most = sums.largest / 4 / scaled;  // Room to add alpha's part to beta's.
  const double least = sums.underflow / (sums.roundoff * sums.roundoff);
  if (value != 0 && !(std::abs(value) >= least && std::abs(value) <= most)) {
    throw Invalid(name + " can take its products outside the range of " +
                  dtype_name(computed_in(acc_dtype)) + ", the acc_dtype; bring it nearer to 1");
  }
}

size_t Gemm::add(const Tensor& tensor) {
  tensors.push_back(tensor);
  return tensors.size() - 1;
}

size_t Gemm::add_matrix(const char* name, uint32_t role, assay_dtype type, uint64_t rows,
                        uint64_t columns, uint64_t stride, uint64_t matrices) {
  if (stride < columns) {
    throw Invalid(std::string("ld") + name + " is " + std::to_string(stride) +
                  ", less than a stored row of " + name + "; make it at least " +
                  std::to_string(columns));
  }
  const bool is_stacked = matrices > 1 || (groups > 0 && tensors.size() == b.tensor);
  return add(is_stacked ? make_tensor(name, role, type, {matrices, rows, columns}, stride)
                        : make_tensor(name, role, type, {rows, columns}, stride));
}

}  // namespace assay::gemm
