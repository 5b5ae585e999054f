// One pass with no tiling: nothing is used twice. Out of cache, a plain store would first read the
// line that it overwrites, which is a quarter of a triad's traffic, so stores go past the caches.
#include "kernels/cpu/map.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/map.cpp"
#include <hwy/foreach_target.h>
// Highway's other headers must follow it.
#include <hwy/contrib/math/math-inl.h>

#include "kernels/cpu/activation-inl.hpp"
#include "kernels/cpu/transform-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

template <class Real, VectorOp Op>
struct Formula {
  using V = Vector<Real>;

  HWY_INLINE V operator()(V a) const {
    if constexpr (Op == VectorOp::scale) return hn::Mul(a, hn::Set(Tag<Real>(), 3));
    if constexpr (Op == VectorOp::relu) return relu<Real>(a);
    if constexpr (Op == VectorOp::gelu) return tanh_gelu<Real>(a);
    if constexpr (Op == VectorOp::silu) return silu<Real>(a);
    if constexpr (Op == VectorOp::exp) return hn::Exp(Tag<Real>(), a);
    return a;
  }
  HWY_INLINE V operator()(V a, V b) const {
    return Op == VectorOp::add ? hn::Add(a, b) : hn::MulAdd(b, hn::Set(Tag<Real>(), 3), a);
  }
};

template <class Stored, VectorOp Op>
void map(const MapTensors& tensors, size_t first, size_t count, bool streaming) {
  const Formula<Computed<Stored>, Op> formula;
  const Stored* a = static_cast<const Stored*>(tensors.a) + first;
  Stored* out = static_cast<Stored*>(tensors.out) + first;
  if constexpr (Op == VectorOp::add || Op == VectorOp::triad) {
    transform(count, streaming, out, formula, a, static_cast<const Stored*>(tensors.b) + first);
  } else {
    transform(count, streaming, out, formula, a);
  }
}

template <class Stored>
MapKernel map_for(VectorOp op) {
  switch (op) {
    case VectorOp::copy: return map<Stored, VectorOp::copy>;
    case VectorOp::scale: return map<Stored, VectorOp::scale>;
    case VectorOp::add: return map<Stored, VectorOp::add>;
    case VectorOp::triad: return map<Stored, VectorOp::triad>;
    case VectorOp::relu: return map<Stored, VectorOp::relu>;
    case VectorOp::gelu: return map<Stored, VectorOp::gelu>;
    case VectorOp::silu: return map<Stored, VectorOp::silu>;
    case VectorOp::exp: return map<Stored, VectorOp::exp>;
    default: throw Unsupported(std::string("tuned has no kernel for the op ") + name_of(op));
  }
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

MapKernel map_kernel(Isa isa, assay_dtype dtype, VectorOp op) {
  return with_float_type(
      dtype, [&]<class Stored>(Stored) { return ASSAY_FOR_ISA(isa, map_for<Stored>)(op); });
}

}  // namespace assay::cpu
#endif
