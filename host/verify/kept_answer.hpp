// Finds a kernel that keeps a small part of its answer: too small for one trial to show.
//
// It times the first operation on new inputs against a later one on the same inputs, pair after
// pair, until a sequential sign test decides. The machine's drift and the cost of the data itself
// cancel within a pair.
#pragma once

#include <functional>
#include <optional>

#include "host/abi/device.hpp"
#include "host/system/clock.hpp"

namespace assay::host {

struct PairOfTimes {
  double unseen_ns = 0;
  double seen_ns = 0;
};

/// Times one such pair, with a call of `prepare` just before each timing.
using PairedTrial = std::function<PairOfTimes(const std::function<void()>& prepare)>;

/// What an operation of `time_ns` saves by having seen its inputs, if it surely saves something.
/// After `budget`, it goes on only while the pairs so far suggest a saving.
std::optional<double> sure_saving_ns(const PairedTrial& trial, const OpenDevice& device,
                                     double time_ns, Duration budget);

}  // namespace assay::host
