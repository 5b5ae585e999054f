// Convolution that copies nothing. In NHWC the taps of one row of a filter see one run of memory,
// so the micro-kernel reads six pixels' patches where they lie. Pixels that have the same taps
// inside the image are multiplied together, and the padding is never multiplied at all.
#include <span>
#include <vector>

#include <assay/tensor.hpp>

#include "kernels/cpu/conv2d.hpp"

namespace assay::cpu {
namespace {

/// Neighbouring outputs along one axis, and the taps that all of them have inside the image.
struct Band {
  Range outputs;
  Range taps;
};

void add_band(std::vector<Band>& bands, Range outputs, Range taps) {
  if (taps.count == 0) taps = {};
  if (!bands.empty() && bands.back().taps.first == taps.first &&
      bands.back().taps.count == taps.count) {
    bands.back().outputs.count += outputs.count;
  } else {
    bands.push_back({outputs, taps});
  }
}

std::vector<Band> bands_of(const Conv2d& conv, size_t outputs, size_t taps, size_t size) {
  std::vector<Band> bands;
  for (size_t at = 0; at < outputs; ++at)
    add_band(bands, {at, 1}, conv.taps_inside(at, taps, size));
  return bands;
}

Range overlap(Range one, Range other) {
  const size_t first = std::max(one.first, other.first);
  return {first, std::max(std::min(one.end(), other.end()), first) - first};
}

/// As they are for a part of the filter, in which a tap has `scale` elements.
std::vector<Band> clipped(const std::vector<Band>& bands, size_t scale, Range part) {
  std::vector<Band> some;
  for (const auto& [outputs, taps] : bands) {
    add_band(some, outputs, overlap({taps.first * scale, taps.count * scale}, part));
  }
  return some;
}

template <class Real>
class DirectConv2d : public PlannedKernel {
 public:
  DirectConv2d(const Conv2d& conv, Isa isa, const Blocking& most, uint32_t threads)
      : conv_(conv),
        shape_(conv.as_products()),
        primitives_(primitives_for<Real>(isa)),
        width_(primitives_.tile_columns),
        grid_(choose_grid(shape_, tile_rows, width_, threads)),
        mc_(even_block(ceil_div(ceil_div(shape_.m, tile_rows), grid_.rows) * tile_rows, most.mc,
                       1)),
        nc_(even_block(ceil_div(ceil_div(shape_.n, width_), grid_.columns) * width_, most.nc,
                       width_)),
        padded_filters_(round_up(shape_.n, width_)) {
    const std::vector<Band> down = bands_of(conv, conv.p, conv.r, conv.h);
    const std::vector<Band> across = bands_of(conv, conv.q, conv.s, conv.w);
    const size_t row = conv.s * conv.c;
    const size_t height = even_block(conv.r, std::max<size_t>(most.kc / row, 1), 1);
    const size_t length = even_block(row, most.kc, 1);
    for (size_t r = 0; r < conv.r; r += height) {
      for (size_t at = 0; at < row; at += length) {
        const Range rows = Range{0, conv.r}.piece(r, height);
        const Range along = Range{0, row}.piece(at, length);
        blocks_.push_back(
            {r * row + at, rows, along, clipped(down, 1, rows), clipped(across, conv.c, along)});
      }
    }
  }

  uint32_t threads() const override { return grid_.threads; }
  size_t workspace_bytes() const override { return filter_bytes() + grid_.threads * list_bytes(); }

  void repack(std::byte* workspace) const override {
    const Matrix filters = Matrix{conv_.f, conv_.dtype, shape_.k}.transposed();
    for (const Block& block : blocks_) {
      primitives_.pack(filters.from(block.first, 0), block.depth(), shape_.n,
                       reinterpret_cast<Real*>(workspace) + block.first * padded_filters_);
    }
  }

  void run(uint32_t thread, std::byte* workspace) const override {
    const auto* filters = reinterpret_cast<const Real*>(workspace);
    auto* list = reinterpret_cast<Pixel*>(workspace + filter_bytes() + thread * list_bytes());
    for_each_part(shape_, grid_, thread, [&](size_t /*group*/, Range pixels, Range columns) {
      for (size_t i = pixels.first; i < pixels.end(); i += mc_) {
        for (const Block& block : blocks_) {
          for (size_t j = columns.first; j < columns.end(); j += nc_) {
            multiply(block, filters, pixels.piece(i, mc_), columns.piece(j, nc_), list);
          }
        }
      }
    });
  }

 private:
  /// Whole rows of the filter, or a part of one.
  struct Block {
    size_t first;  ///< Of a filter's elements.
    Range rows;
    Range along;
    std::vector<Band> down;
    std::vector<Band> across;

    size_t depth() const { return rows.count * along.count; }
  };

  struct Pixel {
    size_t corner;  ///< The input under the filter's first tap. It wraps around if that is outside.
    size_t output;
  };

  size_t filter_bytes() const { return round_up(shape_.k * padded_filters_ * sizeof(Real), 64); }
  size_t list_bytes() const { return round_up(mc_ * sizeof(Pixel), 64); }

  /// Lists those of `pixels` that are in both bands, and counts them.
  size_t find_pixels(Range pixels, Range down, Range across, Pixel* list) const {
    size_t count = 0;
    const size_t area = conv_.p * conv_.q;
    const Range lines{pixels.first / conv_.q,
                      (pixels.end() - 1) / conv_.q + 1 - pixels.first / conv_.q};
    for (size_t image = pixels.first / area; image * area < pixels.end(); ++image) {
      const Range some = overlap({image * conv_.p + down.first, down.count}, lines);
      for (size_t line = some.first; line < some.end(); ++line) {
        const size_t top = image * conv_.h + (line - image * conv_.p) * conv_.stride - conv_.pad;
        const Range run = overlap({line * conv_.q + across.first, across.count}, pixels);
        for (size_t at = run.first; at < run.end(); ++at) {
          list[count++] = {top * conv_.w + (at - line * conv_.q) * conv_.stride - conv_.pad, at};
        }
      }
    }
    return count;
  }

  void multiply(const Block& block, const Real* filters, Range pixels, Range columns,
                Pixel* list) const {
    const Real* panels = filters + block.first * padded_filters_ + columns.first * block.depth();
    for (const Band& down : block.down) {
      for (const Band& across : block.across) {
        const bool is_padding = down.taps.count == 0 || across.taps.count == 0;
        if (is_padding && block.first > 0) continue;
        const size_t skipped = is_padding
                                   ? 0
                                   : (down.taps.first - block.rows.first) * block.along.count +
                                         across.taps.first - block.along.first;
        Patches<Real> patches{.rows = 0,
                              .columns = columns.count,
                              .a = {},
                              .sums = {},
                              .b = {panels + skipped * width_, block.depth() * width_},
                              .b_step = width_,
                              .runs = is_padding ? 0 : down.taps.count,
                              .length = across.taps.count,
                              .a_run_step = conv_.w * conv_.c,
                              .b_run_step = block.along.count * width_,
                              .accumulate = block.first > 0};
        const size_t count = find_pixels(pixels, down.outputs, across.outputs, list);
        multiply_list(patches, {list, count},
                      down.taps.first * patches.a_run_step + across.taps.first, columns.first);
      }
    }
  }

  void multiply_list(Patches<Real>& patches, std::span<const Pixel> list, size_t first_tap,
                     size_t column) const {
    const auto* x = reinterpret_cast<const Real*>(conv_.x);
    Real* y = reinterpret_cast<Real*>(conv_.y) + column;
    for (; !list.empty(); list = list.subspan(patches.rows)) {
      patches.rows = strip_rows(list.size(), tile_rows);
      for (size_t i = 0; i < patches.rows; ++i) {
        patches.a[i] = patches.runs == 0 ? x : x + (list[i].corner * conv_.c + first_tap);
        patches.sums[i] = y + list[i].output * conv_.k;
      }
      primitives_.multiply_patches(patches);
    }
  }

  Conv2d conv_;
  Shape shape_;
  Primitives<Real> primitives_;
  size_t width_;
  Grid grid_;
  size_t mc_;
  size_t nc_;
  size_t padded_filters_;
  std::vector<Block> blocks_;
};

}  // namespace

bool suits_direct_conv2d(const Conv2d& conv) {
  if (dtype_bytes(conv.dtype) < 4 || conv.groups > 1 || conv.dilation > 1) return false;
  const double share =
      conv.share_inside(conv.p, conv.r, conv.h) * conv.share_inside(conv.q, conv.s, conv.w);
  return conv.s * conv.c >= 8 && share >= Conv2d::least_share_multiplied;
}

std::unique_ptr<PlannedKernel> plan_direct_conv2d(const Conv2d& conv, Isa isa,
                                                  const Blocking& blocking, uint32_t threads) {
  if (conv.dtype == ASSAY_F64) {
    return std::make_unique<DirectConv2d<double>>(conv, isa, blocking, threads);
  }
  return std::make_unique<DirectConv2d<float>>(conv, isa, blocking, threads);
}

}  // namespace assay::cpu
