// The nest as an implicit GEMM. A row of a is the patch of the image under one output pixel, which
// in NHWC is a few runs of memory; rows are gathered a block at a time, so the whole im2col matrix
// never exists. b is the filters, packed beforehand. The output is y as it lies.
#include "kernels/cpu/conv2d.hpp"

#include <cstring>
#include <type_traits>

#include "kernels/cpu/nest.hpp"

namespace assay::cpu {
namespace {

/// Short rows, for which a call of memcpy would cost more than the copy.
void copy_halves(const Matrix& from, size_t rows, size_t count, Rows<uint16_t> to) {
  constexpr size_t step = 8;
  for (size_t i = 0; i < rows; ++i) {
    const uint16_t* row = from.as<uint16_t>() + i * from.row_step;
    if (count < step || count > 32 * step) {
      std::copy_n(row, count, to[i]);
      continue;
    }
    for (size_t at = 0; at < count; at += step) {
      const size_t first = std::min(at, count - step);
      std::memcpy(to[i] + first, row + first, step * sizeof(uint16_t));
    }
  }
}

/// A patch is made of `Element`: Real, or for a unit the 16 bits that are stored.
template <class Real, class Element>
struct PatchOperands {
  const MicroKernel<Real>& kernel;
  const Conv2d& conv;
  size_t channels;  ///< Of one group.
  Matrix image;     ///< From the group's first channel, with a row for each pixel.
  const Real* filters;
  size_t padded_filters;
  Epilogue epilogue;
  bool skips_padding;

  static constexpr size_t word_steps = std::is_same_v<Real, Element> ? 1 : 2;

  Rows<const Real> a(Range pixels, Range depth, Rows<Real> room) const {
    const Rows<Element> patches{reinterpret_cast<Element*>(room.first), room.step * word_steps};
    for (size_t done = 0; done < pixels.count;) {
      const size_t pixel = pixels.first + done;
      const size_t left = pixel % conv.q;
      const Range along{left, std::min(conv.q - left, pixels.count - done)};
      gather_line(pixel / conv.q, along, depth, patches.from(done));
      done += along.count;
    }
    const size_t padding = kernel.packer.words(depth.count) * word_steps - depth.count;
    for (size_t i = 0; padding > 0 && i < pixels.count; ++i) {
      std::fill_n(patches[i] + depth.count, padding, Element{0});
    }
    return {room.first, room.step};
  }

  std::span<const Real> packed_b(Range depth, Range columns) const {
    const size_t words = kernel.packer.words(depth.count);
    return {filters + depth.first / word_steps * padded_filters + columns.first * words,
            columns.count * words};
  }
  Panels<Real> b(Range depth, Range columns, Real* /*room*/) const {
    return {{packed_b(depth, columns).data(), kernel.packer.words(depth.count) * kernel.columns}};
  }

  /// Passes over lines of the output for which all those steps lie above or below the image.
  Range first_run(Range pixels, Range depth) const {
    if (!skips_padding) return pixels;
    const size_t top = depth.first / channels / conv.s;
    const size_t bottom = (depth.end() - 1) / channels / conv.s;
    const auto end_of_lines = [&](size_t pixel, bool are_inside) {
      for (; pixel < pixels.end(); pixel += conv.q - pixel % conv.q) {
        const Range taps = conv.taps_inside(pixel / conv.q % conv.p, conv.r, conv.h);
        if ((taps.first <= bottom && top < taps.end()) != are_inside) break;
      }
      return std::min(pixel, pixels.end());
    };
    const size_t first = end_of_lines(pixels.first, false);
    return {first, end_of_lines(first, true) - first};
  }

  const Matrix& d() const { return epilogue.d; }
  bool only_stores() const { return true; }
  void finish(size_t row, Range columns, Real* sums) const {
    kernel.primitives.finish(epilogue, row, columns.first, columns.count, sums);
  }

  /// Those of the output pixels `along` a line that have the filter's column `s` inside the image.
  Range inside(Range along, size_t s) const {
    const size_t shift = s * conv.dilation;
    const auto first_to_reach = [&](size_t x) {
      return std::clamp(ceil_div(x - std::min(x, shift), conv.stride), along.first, along.end());
    };
    const size_t first = first_to_reach(conv.pad);
    return {first, first_to_reach(conv.pad + conv.w) - first};
  }

  /// With few channels one tap is too short a copy. Away from the image's sides, all the taps in a
  /// row of the filter may be one run of memory.
  void gather_line(size_t line, Range along, Range depth, Rows<Element> to) const {
    if (channels >= 32 * word_steps * word_steps || conv.groups > 1 || conv.dilation > 1) {
      return gather(line, along, depth, channels, to);
    }
    const Range middle = inside(inside(along, 0), conv.s - 1);
    gather(line, {along.first, middle.first - along.first}, depth, channels, to);
    gather(line, middle, depth, conv.s * channels, to.from(middle.first - along.first));
    gather(line, along.piece(middle.end(), along.count), depth, channels,
           to.from(middle.end() - along.first));
  }

  /// For pixels of one line of the output, `length` elements of their patches at a time.
  void gather(size_t line, Range along, Range depth, size_t length, Rows<Element> to) const {
    for (size_t at = depth.first; along.count > 0 && at < depth.end();) {
      const size_t tap = at / channels;
      const Range run = depth.piece(at, length - at % length);
      // Above the image this wraps around, and so is past it too.
      const size_t y = line % conv.p * conv.stride + tap / conv.s * conv.dilation - conv.pad;
      const Range seen = y < conv.h ? inside(along, tap % conv.s) : Range{along.first, 0};
      const auto place = [&](size_t pixel) {
        return to.from(pixel - along.first, at - depth.first);
      };
      const auto clear = [&](size_t pixel, size_t end) {
        for (; pixel < end; ++pixel) std::fill_n(place(pixel).first, run.count, Element{0});
      };

      clear(along.first, seen.first);
      if (seen.count > 0) {
        const size_t x = seen.first * conv.stride + tap % conv.s * conv.dilation - conv.pad;
        Matrix from = image.from((line / conv.p * conv.h + y) * conv.w + x, at % channels);
        from.row_step *= conv.stride;
        if constexpr (word_steps == 1) {
          kernel.primitives.read(from, seen.count, run.count, place(seen.first));
        } else {
          copy_halves(from, seen.count, run.count, place(seen.first));
        }
      }
      clear(seen.end(), along.end());
      at = run.end();
    }
  }
};

template <class Real, class Element = Real>
class PlannedConv2d : public PlannedKernel {
 public:
  PlannedConv2d(const Conv2d& conv, const Arithmetic& arithmetic, const Blocking& blocking,
                uint32_t threads)
      : conv_(conv),
        shape_(conv.as_products()),
        nest_(arithmetic, shape_, blocking, {true, false, conv.dtype}, threads),
        padded_filters_(round_up(shape_.n, nest_.kernel().columns)),
        group_words_(nest_.kernel().packer.words(shape_.k) * padded_filters_),
        skips_padding_(conv.p * conv.q >= 6 * tile_rows &&
                       conv.share_inside(conv.p, conv.r, conv.h) >=
                           Conv2d::least_share_multiplied) {}

  uint32_t threads() const override { return nest_.grid().threads; }
  size_t workspace_bytes() const override {
    return threads() * nest_.scratch_bytes() + conv_.groups * group_words_ * sizeof(Real);
  }

  void repack(std::byte* workspace) const override {
    const Operand filters{{conv_.f, conv_.dtype, shape_.k}};
    const MicroKernel<Real>& kernel = nest_.kernel();
    for (size_t group = 0; group < conv_.groups; ++group) {
      for (size_t k = 0; k < shape_.k; k += nest_.block_depth()) {
        kernel.pack_panels(filters, {group * shape_.n, shape_.n},
                           Range{0, shape_.k}.piece(k, nest_.block_depth()),
                           packed(workspace, group) + kernel.packer.words(k) * padded_filters_);
      }
    }
  }

  void run(uint32_t thread, std::byte* workspace) const override {
    const ConfiguredUnit configured(nest_.kernel().unit);
    const size_t channels = conv_.c / conv_.groups;
    for_each_part(shape_, nest_.grid(), thread, [&](size_t group, Range pixels, Range columns) {
      const PatchOperands<Real, Element> operands{
          nest_.kernel(),
          conv_,
          channels,
          Matrix{conv_.x, conv_.dtype, conv_.c}.from(0, group * channels),
          packed(workspace, group),
          padded_filters_,
          {Matrix{conv_.y, conv_.dtype, conv_.k}.from(0, group * shape_.n)},
          skips_padding_};
      nest_.multiply(operands, pixels, columns, workspace + thread * nest_.scratch_bytes());
    });
  }

 private:
  Real* packed(std::byte* workspace, size_t group) const {
    return reinterpret_cast<Real*>(workspace + threads() * nest_.scratch_bytes()) +
           group * group_words_;
  }

  Conv2d conv_;
  Shape shape_;
  Nest<Real> nest_;
  size_t padded_filters_;
  size_t group_words_;
  bool skips_padding_;
};

}  // namespace

std::unique_ptr<PlannedKernel> plan_conv2d(const Conv2d& conv, const Arithmetic& arithmetic,
                                           const Blocking& blocking, uint32_t threads) {
  if (arithmetic.unit) {
    return std::make_unique<PlannedConv2d<float, uint16_t>>(conv, arithmetic, blocking, threads);
  }
  if (conv.dtype == ASSAY_F64) {
    return std::make_unique<PlannedConv2d<double>>(conv, arithmetic, blocking, threads);
  }
  return std::make_unique<PlannedConv2d<float>>(conv, arithmetic, blocking, threads);
}

}  // namespace assay::cpu
