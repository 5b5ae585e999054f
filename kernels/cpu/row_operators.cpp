#include "kernels/cpu/row_operators.hpp"

#include <assay/floating.hpp>
#include <assay/tensor.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/row_operators.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/rows/rmsnorm-inl.hpp"
#include "kernels/cpu/rows/rope-inl.hpp"
#include "kernels/cpu/rows/softmax-inl.hpp"
#include "kernels/cpu/rows/swiglu-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

template <class Stored>
RowKernel row_kernel_for(RowOperator op) {
  constexpr std::array kernels{rmsnorm<Stored>, softmax<Stored>, swiglu<Stored>, rope<Stored>};
  return kernels.at(static_cast<size_t>(op));
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

size_t row_scratch_bytes(const RowOperands& operands, assay_dtype dtype, RowOperator op) {
  // A row of softmax's powers, or rope's angles for each of two streams.
  const size_t elements = op == RowOperator::softmax
                              ? round_up(operands.columns, widest_chunk)
                              : 2 * round_up(operands.head_dim, widest_chunk);
  return elements * dtype_bytes(computed_in(dtype));
}

RowKernel row_kernel(Isa isa, assay_dtype dtype, RowOperator op) {
  return with_float_type(
      dtype, [&]<class Stored>(Stored) { return ASSAY_FOR_ISA(isa, row_kernel_for<Stored>)(op); });
}

}  // namespace assay::cpu
#endif
