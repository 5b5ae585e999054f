// As products these would have one column each, and fill one lane of a tile. So vectors run along
// the channels instead, which lie side by side in NHWC, and the filters are turned to match. A tile
// is 4 pixels by 2 vectors. It takes 3 taps of a row of the filter at a time, and loads each input
// once for all the taps that see it. Threads share the lines.
#include "kernels/cpu/depthwise.hpp"

#include <assay/tensor.hpp>

#include "kernels/cpu/primitives.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/depthwise.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/stored-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

/// Adds `Taps` neighbouring taps of a row of the filter to a tile.
template <size_t Stride, size_t Taps, class Stored>
HWY_INLINE void add_taps(const Stored* const* inputs, size_t channel, const Computed<Stored>* taps,
                         Vector<Stored>* sums) {
  constexpr size_t step = lanes<Stored>;
  constexpr size_t count = (depthwise_pixels - 1) * Stride + Taps;
#pragma GCC unroll 2
  for (size_t half = 0; half < 2; ++half) {
    Vector<Stored> weights[Taps];
#pragma GCC unroll 3
    for (size_t s = 0; s < Taps; ++s) weights[s] = load(taps + (2 * s + half) * step);
#pragma GCC unroll 9
    for (size_t at = 0; at < count; ++at) {
      auto x = load(inputs[at] + channel + half * step);
#if HWY_TARGET == HWY_AVX2
      asm("" : "+x"(x.raw));  // Or it would be loaded again for each tap.
#endif
#pragma GCC unroll 3
      for (size_t s = 0; s < Taps; ++s) {
        if (at < s || (at - s) % Stride != 0 || (at - s) / Stride >= depthwise_pixels) continue;
        Vector<Stored>& sum = sums[(at - s) / Stride * 2 + half];
        sum = hn::MulAdd(x, weights[s], sum);
      }
    }
  }
}

/// All the channels of 4 pixels, for the rows `down` of the filter. `inputs` lists the pixels under
/// those rows. The last pair of vectors may overlap the one before. `Width` is the filter's, or 0.
template <class Stored, size_t Stride, size_t Width>
HWY_NOINLINE void sum_tile(const Conv2d& conv, const Computed<Stored>* filters, Range down,
                           const Stored* const* inputs, Stored* to) {
  constexpr size_t step = lanes<Stored>;
  constexpr size_t pair = 2 * step;
  const size_t c = conv.c;
  const size_t taps = Width != 0 ? Width : conv.s;
  const size_t span = (depthwise_pixels - 1) * Stride + taps;
  const size_t all_taps = conv.r * taps;
  for (size_t at = 0; at < c; at += pair) {
    const size_t channel = std::min(at, c - pair);
    Vector<Stored> sums[2 * depthwise_pixels];
#pragma GCC unroll 8
    for (auto& sum : sums) sum = hn::Zero(Tag<Stored>());
    const auto* weights = filters + at * all_taps + down.first * taps * pair;
    for (size_t r = 0; r < down.count; ++r, weights += taps * pair) {
      const Stored* const* row = inputs + r * span;
      size_t s = 0;
      for (; s + 3 <= taps; s += 3) add_taps<Stride, 3>(row + s, channel, weights + s * pair, sums);
      for (; s < taps; ++s) add_taps<Stride, 1>(row + s, channel, weights + s * pair, sums);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < 2 * depthwise_pixels; ++i)
      store(sums[i], to + i / 2 * c + channel + i % 2 * step);
  }
}

/// Lines of one image. They go a column of tiles at a time, so that their common inputs are in L1.
template <class Stored>
void sum_band(const Conv2d& conv, const Computed<Stored>* filters, const Stored* zeros,
              size_t image, Range lines) {
  constexpr size_t usual = HWY_TARGET == HWY_SSSE3 ? 0 : 3;
  const bool is_usual = conv.s == 3;
  const auto tile = conv.stride == 1
                        ? (is_usual ? sum_tile<Stored, 1, usual> : sum_tile<Stored, 1, 0>)
                        : (is_usual ? sum_tile<Stored, 2, usual> : sum_tile<Stored, 2, 0>);
  const size_t span = (depthwise_pixels - 1) * conv.stride + conv.s;
  const size_t rows = (lines.count - 1) * conv.stride + conv.r;
  const size_t top = lines.first * conv.stride - conv.pad;  // Outside the image these wrap around.
  const auto* x = reinterpret_cast<const Stored*>(conv.x);
  Stored* y = reinterpret_cast<Stored*>(conv.y) + (image * conv.p + lines.first) * conv.q * conv.c;
  std::array<Range, depthwise_lines> down;
  for (size_t i = 0; i < lines.count; ++i)
    down[i] = conv.taps_inside(lines.first + i, conv.r, conv.h);

  const Stored* inputs[depthwise_inputs];
  for (size_t at = 0; at < conv.q; at += depthwise_pixels) {
    const size_t q = std::min(at, conv.q - depthwise_pixels);
    for (size_t j = 0; j < span; ++j) {
      const size_t column = q * conv.stride + j - conv.pad;
      const Stored* input =
          column < conv.w ? x + ((image * conv.h + top) * conv.w + column) * conv.c : zeros;
      const size_t below = column < conv.w ? conv.w * conv.c : 0;
      for (size_t r = 0; r < rows; ++r, input += below) inputs[r * span + j] = input;
    }
    for (size_t i = 0; i < lines.count; ++i) {
      tile(conv, filters, down[i], inputs + (i * conv.stride + down[i].first) * span,
           y + (i * conv.q + q) * conv.c);
    }
  }
}

/// The filters are in panels of two vectors, and `zeros` is a pixel of the padding.
template <class Stored>
void convolve_tiles(const Conv2d& conv, const std::byte* filters, const std::byte* zeros,
                    Range lines) {
  for (size_t at = lines.first; at < lines.end();) {
    const Range band = Range{0, conv.p}.piece(at % conv.p, lines.piece(at, depthwise_lines).count);
    sum_band(conv, reinterpret_cast<const Computed<Stored>*>(filters),
             reinterpret_cast<const Stored*>(zeros), at / conv.p, band);
    at += band.count;
  }
}

/// For the problems that tiles do not suit: one pixel, with the filters a row for each tap.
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
#pragma GCC unroll 4
    for (auto& one : sums) one = hn::Zero(Tag<Stored>());
    for (size_t r = down.first; r < down.end(); ++r) {
      for (size_t s = across.first; s < across.end(); ++s) {
        const Stored* x = image + (corner + (r * conv.w + s) * conv.dilation) * conv.c + channel;
        const auto* f = filters + (r * conv.s + s) * conv.c + channel;
        if constexpr (Count == 0) {
          sums[0] = hn::MulAdd(load_first(rest, x), load_first(rest, f), sums[0]);
        }
#pragma GCC unroll 4
        for (size_t i = 0; i != Count; ++i) {
          sums[i] = hn::MulAdd(load(x + i * step), load(f + i * step), sums[i]);
        }
      }
    }
    if constexpr (Count == 0) store_first(rest, sums[0], out + channel);
#pragma GCC unroll 4
    for (size_t i = 0; i != Count; ++i) store(sums[i], out + channel + i * step);
  }
};

template <class Stored>
void convolve_lines(const Conv2d conv, const std::byte* filters, Range lines) {
  constexpr size_t step = lanes<Stored>;
  for (size_t line = lines.first; line < lines.end(); ++line) {
    const size_t top = line / conv.p * conv.h + line % conv.p * conv.stride - conv.pad;
    const Range down = conv.taps_inside(line % conv.p, conv.r, conv.h);
    for (size_t q = 0; q < conv.q; ++q) {
      const Window<Stored> window{down,
                                  conv.taps_inside(q, conv.s, conv.w),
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
    const size_t pair = 2 * primitives_for<Real>(isa).lanes;
    has_tiles_ =
        conv.dilation == 1 && conv.stride <= 2 && conv.c >= pair && conv.q >= depthwise_pixels &&
        (2 * depthwise_lines + conv.r) * (2 * depthwise_pixels + conv.s) <= depthwise_inputs;
    panel_ = has_tiles_ ? pair : conv.c;
    filter_bytes_ = taps_ * round_up(conv.c, panel_) * sizeof(Real);
  }

  uint32_t threads() const override { return threads_; }
  size_t workspace_bytes() const override { return filter_bytes_ + conv_.c * sizeof(Stored); }

  void repack(std::byte* workspace) const override {
    const Matrix filters = Matrix{conv_.f, conv_.dtype, taps_}.transposed();
    for (size_t at = 0; at < conv_.c; at += panel_) {
      primitives_for<Real>(isa_).read(filters.from(0, std::min(at, conv_.c - panel_)), taps_,
                                      panel_,
                                      {reinterpret_cast<Real*>(workspace) + at * taps_, panel_});
    }
    std::fill_n(workspace + filter_bytes_, conv_.c * sizeof(Stored), std::byte{0});
  }

  void run(uint32_t thread, std::byte* workspace) const override {
    const Range lines = share_of(lines_, 1, threads_, thread);
    if (has_tiles_) {
      ASSAY_FOR_ISA(isa_, convolve_tiles<Stored>)
      (conv_, workspace, workspace + filter_bytes_, lines);
    } else {
      ASSAY_FOR_ISA(isa_, convolve_lines<Stored>)(conv_, workspace, lines);
    }
  }

 private:
  Conv2d conv_;
  Isa isa_;
  size_t taps_;
  size_t lines_;
  uint32_t threads_ = 1;
  bool has_tiles_ = false;
  size_t panel_ = 0;  ///< The channels whose filters are together.
  size_t filter_bytes_ = 0;
};

}  // namespace

std::unique_ptr<PlannedKernel> plan_depthwise(const Conv2d& conv, Isa isa, uint32_t threads) {
  return with_float_type(conv.dtype, [&]<class Stored>(Stored) -> std::unique_ptr<PlannedKernel> {
    return std::make_unique<PlannedDepthwise<Stored>>(conv, isa, threads);
  });
}

}  // namespace assay::cpu
#endif
