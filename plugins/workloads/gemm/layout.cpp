#include "layout.hpp"

#include <cmath>

namespace assay::gemm {

Gemm::Gemm(const Value& params) : GemmParams(params), a{0, m, k, !trans_a}, b{1, n, k, trans_b} {
  require_in_range("alpha", alpha, 32 * static_cast<double>(k));
  require_in_range("beta", beta, 4);
  add_matrix("a", ASSAY_ROLE_IN, dtype, trans_a ? k : m, trans_a ? m : k, lda);
  add_matrix("b", ASSAY_ROLE_IN, dtype, trans_b ? n : k, trans_b ? k : n, ldb);
  if (has_c()) c = add_matrix("c", ASSAY_ROLE_IN, out_dtype, m, n, ldc);
  if (bias_dtype) bias = add(make_tensor("bias", ASSAY_ROLE_IN, *bias_dtype, {n}));
  if (has_factor()) {
    factor = add(make_tensor("factor", ASSAY_ROLE_IN, acc_dtype, {factor_by_row() ? m : n}));
  }
  d = add_matrix("d", ASSAY_ROLE_OUT, out_dtype, m, n, ldd);
}

/// `scaled` is the most that it multiplies: no input is above 4, and no factor above 2.
void Gemm::require_in_range(const std::string& name, double value, double scaled) const {
  const Precision sums = precision_of(acc_dtype);
  const double most = sums.largest / 4 / scaled;  // Room to add alpha's part to beta's.
  const double least = sums.underflow / (sums.roundoff * sums.roundoff);
  if (value != 0 && !(std::abs(value) >= least && std::abs(value) <= most)) {
    throw Invalid(name + " can take its products outside the range of " + dtype_name(acc_dtype) +
                  ", the acc_dtype; bring it nearer to 1");
  }
}

size_t Gemm::add(const Tensor& tensor) {
  tensors.push_back(tensor);
  return tensors.size() - 1;
}

size_t Gemm::add_matrix(const char* name, uint32_t role, assay_dtype type, uint64_t rows,
                        uint64_t columns, uint64_t stride) {
  if (stride < columns) {
    throw Invalid(std::string("ld") + name + " is " + std::to_string(stride) +
                  ", less than a stored row of " + name + "; make it at least " +
                  std::to_string(columns));
  }
  return add(batch > 1 ? make_tensor(name, role, type, {batch, rows, columns}, stride)
                       : make_tensor(name, role, type, {rows, columns}, stride));
}

}  // namespace assay::gemm
