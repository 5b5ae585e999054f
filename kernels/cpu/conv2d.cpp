// The nest as an implicit GEMM. A row of a is the patch of the image under one output pixel, which
// in NHWC is a few runs of memory; rows are gathered a block at a time, so the whole im2col matrix
// never exists. b is the filters, packed beforehand. The output is y as it lies.
#include "kernels/cpu/conv2d.hpp"

#include "kernels/cpu/nest.hpp"

namespace assay::cpu {
namespace {

template <class Real>
struct Operands {
  const Primitives<Real>& primitives;
  const Conv2d& conv;
  size_t channels;  ///< Of one group.
  Matrix image;     ///< From the group's first channel, with a row for each pixel.
  const Real* filters;
  size_t padded_filters;
  Epilogue epilogue;

  Rows<const Real> a(Range pixels, Range depth, Rows<Real> room) const {
    for (size_t done = 0; done < pixels.count;) {
      const size_t pixel = pixels.first + done;
      const size_t left = pixel % conv.q;
      const Range along{left, std::min(conv.q - left, pixels.count - done)};
      gather_line(pixel / conv.q, along, depth, room.from(done));
      done += along.count;
    }
    return {room.first, room.step};
  }

  const Real* b(Range depth, Range columns, Real* /*room*/) const {
    return filters + depth.first * padded_filters + columns.first * depth.count;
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
  void gather_line(size_t line, Range along, Range depth, Rows<Real> to) const {
    if (channels >= 32 || conv.groups > 1 || conv.dilation > 1) {
      return gather(line, along, depth, channels, to);
    }
    const Range middle = inside(inside(along, 0), conv.s - 1);
    gather(line, {along.first, middle.first - along.first}, depth, channels, to);
    gather(line, middle, depth, conv.s * channels, to.from(middle.first - along.first));
    gather(line, along.piece(middle.end(), along.count), depth, channels,
           to.from(middle.end() - along.first));
  }

  /// For pixels of one line of the output, `length` elements of their patches at a time.
  void gather(size_t line, Range along, Range depth, size_t length, Rows<Real> to) const {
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
        for (; pixel < end; ++pixel) std::fill_n(place(pixel).first, run.count, Real{0});
      };

      clear(along.first, seen.first);
      if (seen.count > 0) {
        const size_t x = seen.first * conv.stride + tap % conv.s * conv.dilation - conv.pad;
        Matrix from = image.from((line / conv.p * conv.h + y) * conv.w + x, at % channels);
        from.row_step *= conv.stride;
        primitives.read(from, seen.count, run.count, place(seen.first));
      }
      clear(seen.end(), along.end());
      at = run.end();
    }
  }
};

template <class Real>
class PlannedConv2d : public PlannedKernel {
 public:
  PlannedConv2d(const Conv2d& conv, Isa isa, const Blocking& blocking, uint32_t threads)
      : conv_(conv),
        shape_(conv.as_products()),
        nest_(isa, shape_, blocking, {true, false, conv.dtype}, threads),
        padded_filters_(round_up(shape_.n, nest_.primitives().tile_columns)) {}

  uint32_t threads() const override { return nest_.threads(); }
  size_t workspace_bytes() const override {
    return nest_.scratch_bytes() + conv_.groups * shape_.k * padded_filters_ * sizeof(Real);
  }

  void repack(std::byte* workspace) const override {
    const Matrix filters = Matrix{conv_.f, conv_.dtype, shape_.k}.transposed();
    for (size_t group = 0; group < conv_.groups; ++group) {
      for (size_t k = 0; k < shape_.k; k += nest_.block_depth()) {
        nest_.primitives().pack(filters.from(k, group * shape_.n),
                                std::min(nest_.block_depth(), shape_.k - k), shape_.n,
                                packed(workspace, group) + k * padded_filters_);
      }
    }
  }

  void run(uint32_t thread, std::byte* workspace) const override {
    const size_t channels = conv_.c / conv_.groups;
    nest_.run(thread, workspace, [&](size_t group) {
      return Operands<Real>{nest_.primitives(),
                            conv_,
                            channels,
                            Matrix{conv_.x, conv_.dtype, conv_.c}.from(0, group * channels),
                            packed(workspace, group),
                            padded_filters_,
                            {Matrix{conv_.y, conv_.dtype, conv_.k}.from(0, group * shape_.n)}};
    });
  }

 private:
  Real* packed(std::byte* workspace, size_t group) const {
    return reinterpret_cast<Real*>(workspace + nest_.scratch_bytes()) +
           group * shape_.k * padded_filters_;
  }

  Conv2d conv_;
  Shape shape_;
  Nest<Real> nest_;
  size_t padded_filters_;
};

}  // namespace

std::unique_ptr<PlannedKernel> plan_conv2d(const Conv2d& conv, Isa isa, const Blocking& blocking,
                                           uint32_t threads) {
  if (conv.dtype == ASSAY_F64) {
    return std::make_unique<PlannedConv2d<double>>(conv, isa, blocking, threads);
  }
  return std::make_unique<PlannedConv2d<float>>(conv, isa, blocking, threads);
}

}  // namespace assay::cpu
