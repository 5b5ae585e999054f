// How many pairs of rounds each case of a gate gets. It knows no device: it is only told ratios.
#pragma once

#include <functional>

#include "host/results/comparison.hpp"

namespace assay::host {

/// One round of each side, back to back: the new time over the old. Nothing if either went wrong.
using MeasurePair = std::function<std::optional<double>(size_t index)>;

/// Gives the cases a pair each in turn, until each has a sure verdict or has gone wrong, or there
/// is no time left. Every case gets one pair whatever the time.
std::vector<Judgement> alternate(size_t cases, double threshold, const MeasurePair& measure,
                                 const std::function<bool()>& has_time);

}  // namespace assay::host
