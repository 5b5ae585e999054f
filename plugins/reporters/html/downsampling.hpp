// Long lists of measurements made short, without hiding their extremes.
#pragma once

#include <assay/value.hpp>

namespace assay::html {

/// At most `most` numbers (3 or more) that stand for a list, in which a null is a missing point.
///
/// It is `{count, stride, mid}`. If all fit, `stride` is 1 and `mid` has them. Otherwise each
/// `stride` neighbours become their median in `mid`, their least in `low` and their greatest in
/// `high`.
Value downsampled(const Value::List& points, size_t most);

/// The distribution of every sample, as `{from, width, counts, beyond}`, in at most `most_bins`. A
/// long tail would squeeze the rest into one bin, so `beyond` counts those that lie past the last.
/// Null if there are none.
Value histogram(const Value::List& samples, size_t most_bins);

}  // namespace assay::html
