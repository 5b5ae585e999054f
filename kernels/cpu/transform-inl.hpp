// The loop of every kernel that makes each output from the inputs at the same index.
#if defined(ASSAY_KERNELS_CPU_TRANSFORM_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_TRANSFORM_INL
#undef ASSAY_KERNELS_CPU_TRANSFORM_INL
#else
#define ASSAY_KERNELS_CPU_TRANSFORM_INL
#endif

#include "kernels/cpu/stored-inl.hpp"
#include "kernels/cpu/streams.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

/// out[i] = function(in[i]...), on vectors. A lambda needs HWY_ATTR. With `streaming`, `out` starts
/// on a cache line, and is written past the caches.
template <class Stored, class Function, class... Inputs>
HWY_INLINE void transform(size_t count, bool streaming, Stored* out, const Function& function,
                          const Inputs*... in) {
  constexpr size_t step = lanes<Stored>;
  size_t at = 0;
  if (streaming) {
    constexpr size_t bite = bite_bytes / sizeof(Stored);
    constexpr size_t parts = streams / sizeof...(Inputs);
    const size_t length = stream_length(count, bite, parts);
    for (size_t along = 0; along < length; along += bite) {
      for (size_t start = along; start < parts * length; start += length) {
#pragma GCC unroll 2
        for (size_t i = 0; i < bite; i += step) {
          stream(function(load(in + start + i)...), out + start + i);
        }
      }
    }
    at = parts * length;
    hwy::FlushStream();
  }
#pragma GCC unroll 4
  for (; at + step <= count; at += step) store(function(load(in + at)...), out + at);
  if (at < count) store_first(count - at, function(load_first(count - at, in + at)...), out + at);
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
