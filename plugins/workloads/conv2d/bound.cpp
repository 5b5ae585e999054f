#include "bound.hpp"

#include <algorithm>
#include <cmath>

#include <assay/floating.hpp>

#include "checking/whole_products.hpp"

namespace assay::conv2d {

Bound::Bound(const Geometry& shape, double of_products)
    : of_products_(of_products), taps_(shape.r * shape.s) {
  if (taps_ == 1 || shape.r > 3 || shape.s > 3) return;
  of_transforms_ = 8 * precision_of(computed_in(shape.dtype)).roundoff;
  channels_ = shape.group_channels();
}

std::vector<double> Bound::channel_squares(const double* filter) const {
  std::vector<double> sums(channels_);
  for (uint64_t tap = 0; tap < taps_; ++tap, filter += channels_) {
    for (uint64_t i = 0; i < channels_; ++i) sums[i] += std::abs(filter[i]);
  }
  for (double& sum : sums) sum *= sum;
  return sums;
}

double Bound::of(double magnitudes, const std::vector<double>& patch_squares,
                 const std::vector<double>& filter_squares) const {
  return std::max(
      of_products_ * magnitudes,
      of_transforms_ * std::sqrt(dot(patch_squares.data(), filter_squares.data(), channels_)));
}

}  // namespace assay::conv2d
