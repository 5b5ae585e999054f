// As products these would have one column each, and fill one lane of a tile. So vectors run along
// the channels instead, which lie side by side in NHWC, and the filters are turned to match. Each
// output pixel sums the part of its window that is inside the image. Threads share the lines.
#include "kernels/cpu/depthwise.hpp"

#include <assay/tensor.hpp>

#include "kernels/cpu/primitives.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/depthwise.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/stored-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

/// Those of `taps` that lie inside `size` inputs, for the output at `position`.
inline Range taps_inside(const Conv2d& conv, size_t position, size_t taps, size_t size) {
  const size_t start = position * conv.stride;
  if (start >= conv.pad && start + (taps - 1) * conv.dilation < conv.pad + size) return {0, taps};
  const auto first_to_reach = [&](size_t at) {
    return std::min<size_t>(ceil_div(at - std::min(at, start), conv.dilation), taps);
  };
  const size_t first = first_to_reach(conv.pad);
  return {first, first_to_reach(conv.pad + size) - first};
}

template <class Stored>
struct Window {
  Range down;
  Range across;
  const Stored* image;
  size_t corner;  ///< The pixel under the first tap. It wraps around if that is outside.
  const Computed<Stored>* filters;
  Stored* out;

  /// `Count` vectors of channels; or, with 0, the last few channels.
  template <size_t Count>
  HWY_INLINE void sum(const Conv2d& conv, size_t channel) const {
    constexpr size_t step = lanes<Stored>;
    const size_t rest = conv.c - channel;
    Vector<Stored> sums[std::max<size_t>(Count, 1)];
    for (auto& one : sums) one = hn::Zero(Tag<Stored>());
    for (size_t r = down.first; r < down.end(); ++r) {
      for (size_t s = across.first; s < across.end(); ++s) {
        const Stored* x = image + (corner + (r * conv.w + s) * conv.dilation) * conv.c + channel;
        const auto* f = filters + (r * conv.s + s) * conv.c + channel;
        if constexpr (Count == 0) {
          sums[0] = hn::MulAdd(load_first(rest, x), load_first(rest, f), sums[0]);
        }
        for (size_t i = 0; i != Count; ++i) {
          sums[i] = hn::MulAdd(load(x + i * step), load(f + i * step), sums[i]);
        }
      }
    }
    if constexpr (Count == 0) store_first(rest, sums[0], out + channel);
    for (size_t i = 0; i != Count; ++i) store(sums[i], out + channel + i * step);
  }
};

template <class Stored>
void convolve_lines(const Conv2d conv, const std::byte* filters, Range lines) {
  constexpr size_t step = lanes<Stored>;
  for (size_t line = lines.first; line < lines.end(); ++line) {
    const size_t top = line / conv.p * conv.h + line % conv.p * conv.stride - conv.pad;
    const Range down = taps_inside(conv, line % conv.p, conv.r, conv.h);
    for (size_t q = 0; q < conv.q; ++q) {
      const Window<Stored> window{down,
                                  taps_inside(conv, q, conv.s, conv.w),
                                  reinterpret_cast<const Stored*>(conv.x),
                                  top * conv.w + q * conv.stride - conv.pad,
                                  reinterpret_cast<const Computed<Stored>*>(filters),
                                  reinterpret_cast<Stored*>(conv.y) + (line * conv.q + q) * conv.c};
      size_t at = 0;
      for (; at + 4 * step <= conv.c; at += 4 * step) window.template sum<4>(conv, at);
      for (; at + step <= conv.c; at += step) window.template sum<1>(conv, at);
      if (at < conv.c) window.template sum<0>(conv, at);
    }
  }
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {
namespace {

template <class Stored>
class PlannedDepthwise : public PlannedKernel {
  using Real = Computed<Stored>;

 public:
  PlannedDepthwise(const Conv2d& conv, Isa isa, uint32_t threads)
      : conv_(conv), isa_(isa), taps_(conv.r * conv.s), lines_(conv.batch * conv.p) {
    const double flops = 2 * static_cast<double>(lines_ * conv.q * conv.c * taps_);
    threads_ = static_cast<uint32_t>(std::min<size_t>(threads_worth(flops, threads), lines_));
  }

  uint32_t threads() const override { return threads_; }
  size_t workspace_bytes() const override { return taps_ * conv_.c * sizeof(Real); }

  void repack(std::byte* workspace) const override {
    primitives_for<Real>(isa_).read(Matrix{conv_.f, conv_.dtype, taps_}.transposed(), taps_,
                                    conv_.c, {reinterpret_cast<Real*>(workspace), conv_.c});
  }

  void run(uint32_t thread, std::byte* workspace) const override {
    const auto convolve = ASSAY_FOR_ISA(isa_, convolve_lines<Stored>);
    convolve(conv_, workspace, share_of(lines_, 1, threads_, thread));
  }

 private:
  Conv2d conv_;
  Isa isa_;
  size_t taps_;
  size_t lines_;
  uint32_t threads_ = 1;
};

}  // namespace

std::unique_ptr<PlannedKernel> plan_depthwise(const Conv2d& conv, Isa isa, uint32_t threads) {
  return with_float_type(conv.dtype, [&]<class Stored>(Stored) -> std::unique_ptr<PlannedKernel> {
    return std::make_unique<PlannedDepthwise<Stored>>(conv, isa, threads);
  });
}

}  // namespace assay::cpu
#endif
