#include "kernels/cpu/primitives.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/primitives.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/finish-inl.hpp"

namespace assay::cpu::HWY_NAMESPACE {

template <class Real>
constexpr Primitives<Real> primitives{tile_columns<Real>, multiply<Real>, read<Real>,
                                      pack<Real>,         finish<Real>,   soften<Real>};

}  // namespace assay::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace assay::cpu {

template <class Real>
Primitives<Real> primitives_for(Isa isa) {
  return *ASSAY_FOR_ISA(isa, primitives<Real>);
}

template Primitives<float> primitives_for(Isa isa);
template Primitives<double> primitives_for(Isa isa);

}  // namespace assay::cpu
#endif
