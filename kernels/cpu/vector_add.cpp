// One pass with no tiling: nothing is used twice. Out of cache, a plain store would first read the
// line that it overwrites, which is a quarter of the traffic, so stores go past the caches.
#include "kernels/cpu/vector_add.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/vector_add.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/transform-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

template <class Stored>
void vector_add(const void* a, const void* b, void* c, size_t first, size_t count, bool streaming) {
  const auto add = [](Vector<Stored> left, Vector<Stored> right)
                       HWY_ATTR { return hn::Add(left, right); };
  transform(count, streaming, static_cast<Stored*>(c) + first, add,
            static_cast<const Stored*>(a) + first, static_cast<const Stored*>(b) + first);
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

VectorAddKernel vector_add_kernel(Isa isa, assay_dtype dtype) {
  return with_floating_type(dtype, [&]<class Stored>(Stored) -> VectorAddKernel {
    return ASSAY_FOR_ISA(isa, vector_add<Stored>);
  });
}

}  // namespace assay::cpu
#endif
