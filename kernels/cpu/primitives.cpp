// The tables of functions that are compiled for each instruction set. They share one file
// because most of the time to compile one goes to Highway's headers.
#include "kernels/cpu/primitives.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/primitives.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/dequantise-inl.hpp"
#include "kernels/cpu/dots-inl.hpp"
#include "kernels/cpu/finish-inl.hpp"
#include "kernels/cpu/small-inl.hpp"

namespace assay::cpu::HWY_NAMESPACE {

template <class Real>
constexpr Primitives<Real> primitives{
    tile_columns<Real>, multiply<Real>,         read<Real>, pack<Real>, finish<Real>,
    soften<Real>,       multiply_patches<Real>, lanes<Real>};

constexpr Decoders decoders{widen, read_scales, dequantise, rescale};
constexpr DotPrimitives dot_primitives{lanes<float>, add_dots, add_up};

}  // namespace assay::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace assay::cpu {

template <class Real>
Primitives<Real> primitives_for(Isa isa) {
  return *ASSAY_FOR_ISA(isa, primitives<Real>);
}

template Primitives<float> primitives_for(Isa isa);
template Primitives<double> primitives_for(Isa isa);

SmallKernel small_kernel_for(Isa isa) { return ASSAY_FOR_ISA(isa, multiply_small); }
Decoders decoders_for(Isa isa) { return *ASSAY_FOR_ISA(isa, decoders); }
DotPrimitives dot_primitives_for(Isa isa) { return *ASSAY_FOR_ISA(isa, dot_primitives); }

}  // namespace assay::cpu
#endif
