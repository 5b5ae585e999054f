// Each stream is read two vectors at a time, into sums of their own, which hides the latency of
// adding.
#include "kernels/cpu/fold.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/fold.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/stored-inl.hpp"
#include "kernels/cpu/streams.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

template <VectorOp Op, class V>
HWY_INLINE V joined(V left, V right) {
  return Op == VectorOp::max ? hn::Max(left, right) : hn::Add(left, right);
}

template <VectorOp Op, class Stored>
HWY_INLINE Vector<Stored> absorbed(Vector<Stored> total, const Stored* a, const Stored* b) {
  return Op == VectorOp::dot ? hn::MulAdd(load(a), load(b), total) : joined<Op>(total, load(a));
}

template <class Stored, VectorOp Op>
double fold(const void* a_tensor, const void* b_tensor, size_t first, size_t count) {
  constexpr size_t step = lanes<Stored>;
  const Tag<Stored> tag;
  const Stored* a = static_cast<const Stored*>(a_tensor) + first;
  const Stored* b = Op == VectorOp::dot ? static_cast<const Stored*>(b_tensor) + first : a;
  const Stored neutral = Op == VectorOp::max ? a[0] : Stored();

  Vector<Stored> totals[2 * streams];
  for (auto& total : totals) total = hn::Set(tag, neutral);
  const size_t length = stream_length(count, 2 * step);
  for (size_t at = 0; at < length; at += 2 * step) {
#pragma GCC unroll 8
    for (size_t i = 0; i < 2 * streams; ++i) {
      const size_t offset = i / 2 * length + at + i % 2 * step;
      totals[i] = absorbed<Op>(totals[i], a + offset, b + offset);
    }
  }

  auto total = hn::Set(tag, neutral);
  for (const auto& part : totals) total = joined<Op>(total, part);
  size_t at = streams * length;
  for (; at + step <= count; at += step) total = absorbed<Op>(total, a + at, b + at);
  if (at < count) {
    std::array<Stored, step> last_a;
    std::array<Stored, step> last_b{};
    last_a.fill(neutral);
    std::copy(a + at, a + count, last_a.begin());
    std::copy(b + at, b + count, last_b.begin());
    total = absorbed<Op>(total, last_a.data(), last_b.data());
  }
  return hn::GetLane(Op == VectorOp::max ? hn::MaxOfLanes(tag, total) : hn::SumOfLanes(tag, total));
}

template <class Stored>
FoldKernel fold_for(VectorOp op) {
  if (op == VectorOp::sum) return fold<Stored, VectorOp::sum>;
  return op == VectorOp::dot ? fold<Stored, VectorOp::dot> : fold<Stored, VectorOp::max>;
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

FoldKernel fold_kernel(Isa isa, assay_dtype dtype, VectorOp op) {
  return with_float_type(
      dtype, [&]<class Stored>(Stored) { return ASSAY_FOR_ISA(isa, fold_for<Stored>)(op); });
}

}  // namespace assay::cpu
#endif
