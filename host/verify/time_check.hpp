// Holds the samples against operations that cannot have been skipped.
//
// Timed operations all have the same inputs, so a right answer does not show that they did the
// work. Here the same timer times single operations on inputs that are new. One that is about as
// quick as the samples, and is right, confirms them. Noise only ever adds time, so it costs an
// honest kernel more trials and no more.
#pragma once

#include "host/measure/timing.hpp"
#include "host/verify/checker.hpp"

namespace assay::host {

/// What a measurement found, and how.
struct TimeClaim {
  double time_ns = 0;  ///< The median.
  Timer timer;
};

/// Says what contradicts the claim, if anything does. Throws WrongAnswer. The checker must hold the
/// inputs that were timed; if the claim is confirmed, it is left with others and a checked answer.
/// The new inputs are those of suites whose seeds are `seed`, `seed + 1` and so on. With time
/// `for_pairs`, it also looks for a small part of the answer that is kept.
std::optional<std::string> contradiction_of(const TimeClaim& claim, Checker& checker, uint32_t seed,
                                            Duration for_pairs);

}  // namespace assay::host
