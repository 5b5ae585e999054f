// Outputs of a convolution worked out from the definition, in f64: a patch of x times a filter.
#pragma once

#include <span>

#include <assay/sampling.hpp>
#include <assay/tally.hpp>

#include "bound.hpp"
#include "checking/suspects.hpp"
#include "geometry.hpp"

namespace assay::conv2d {

/// Compares the crossings of some pixels and filters.
void compare_pixels(const Evidence& evidence, const Geometry& shape, const Bound& bound,
                    std::span<const uint64_t> pixels, const AxisSample& filters, Tally& tally);

/// The weighted sum of a pixel's channels is its patch times the weighted sum of the filters.
void find_suspect_pixels(const Evidence& evidence, const Geometry& shape, Suspects& suspects);

}  // namespace assay::conv2d
