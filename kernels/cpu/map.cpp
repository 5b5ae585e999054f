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

template <class Real, MapOp Op>
struct Formula {
  using V = Vector<Real>;

  HWY_INLINE V operator()(V a) const {
    if constexpr (Op == MapOp::scale) return hn::Mul(a, hn::Set(Tag<Real>(), 3));
    if constexpr (Op == MapOp::relu) return relu<Real>(a);
    if constexpr (Op == MapOp::gelu) return tanh_gelu<Real>(a);
    if constexpr (Op == MapOp::silu) return silu<Real>(a);
    if constexpr (Op == MapOp::exp) return hn::Exp(Tag<Real>(), a);
    return a;
  }
  HWY_INLINE V operator()(V a, V b) const {
    return Op == MapOp::add ? hn::Add(a, b) : hn::MulAdd(b, hn::Set(Tag<Real>(), 3), a);
  }
};

template <class Stored, MapOp Op>
void map(const MapTensors& tensors, size_t first, size_t count, bool streaming) {
  const Formula<Computed<Stored>, Op> formula;
  const Stored* a = static_cast<const Stored*>(tensors.a) + first;
  Stored* out = static_cast<Stored*>(tensors.out) + first;
  if constexpr (Op == MapOp::add || Op == MapOp::triad) {
    transform(count, streaming, out, formula, a, static_cast<const Stored*>(tensors.b) + first);
  } else {
    transform(count, streaming, out, formula, a);
  }
}

template <class Stored>
MapKernel map_for(MapOp op) {
  switch (op) {
    case MapOp::copy: return map<Stored, MapOp::copy>;
    case MapOp::scale: return map<Stored, MapOp::scale>;
    case MapOp::add: return map<Stored, MapOp::add>;
    case MapOp::triad: return map<Stored, MapOp::triad>;
    case MapOp::relu: return map<Stored, MapOp::relu>;
    case MapOp::gelu: return map<Stored, MapOp::gelu>;
    case MapOp::silu: return map<Stored, MapOp::silu>;
    default: return map<Stored, MapOp::exp>;
  }
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

MapKernel map_kernel(Isa isa, assay_dtype dtype, MapOp op) {
  return with_floating_type(
      dtype, [&]<class Stored>(Stored) { return ASSAY_FOR_ISA(isa, map_for<Stored>)(op); });
}

}  // namespace assay::cpu
#endif
