// How far an honest convolution may stray.
//
// Winograd's F(2,3) adds a channel's inputs to one another, and its weights likewise, before it
// multiplies. Its errors therefore follow every input of the patch times every weight, even where
// the products that make the answer are all small, as a few of them often are.
//
// Along one axis it gives (x0 - x2) f0 + (x1 + x2)(f0 + f1 + f2)/2 + (x2 - x1)(f0 - f1 + f2)/2, so
// in one channel every number that is rounded is at most sum|x| sum|f|, whatever the inputs. In
// units of u times that, the error's deviation is 0.09, or 0.26 where padding leaves one tap, and
// the worst of millions is 1.7. Channels err independently, so their bounds add as squares; from
// about 20 of them on, the products' own bound is the larger.
#pragma once

#include <vector>

#include "geometry.hpp"

namespace assay::conv2d {

class Bound {
 public:
  /// Equality.
  Bound() = default;

  /// `of_products` is a share of the sum of the products' magnitudes.
  Bound(const Geometry& shape, double of_products);

  /// For each channel of a filter, or of a patch laid out as one, the square of the sum of its
  /// magnitudes. Empty where the bound has no use for them.
  std::vector<double> channel_squares(const double* filter) const;

  double of(double magnitudes, const std::vector<double>& patch_squares,
            const std::vector<double>& filter_squares) const;

 private:
  double of_products_ = 0;
  double of_transforms_ = 0;
  uint64_t taps_ = 0;
  uint64_t channels_ = 0;
};

}  // namespace assay::conv2d
