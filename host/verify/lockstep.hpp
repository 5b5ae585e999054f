// Keeps the ranks of a collective in step.
//
// They must all run the same operations, so whatever decides on one more must be the same for all:
// a time comes from `slowest`, and the clock from `agreed_now`. Every rank makes these calls in the
// same order. In a process that is no rank they cost nothing, and give its own values.
#pragma once

#include <functional>
#include <vector>

#include "host/measure/timing.hpp"
#include "host/system/record.hpp"

namespace assay::host {

/// What each rank puts in, and what all get back.
struct Agreement {
  std::vector<double> largest{};  ///< Each is the largest of the ranks'.
  Value first{};                  ///< That of rank 0.
  ASSAY_FIELDS(largest, first)
};

struct Lockstep {
  uint64_t rank = 0;
  uint64_t ranks = 1;
  std::function<Agreement(const Agreement&)> agree{};  ///< Empty in a process that is no rank.
  std::function<void()> barrier{};                     ///< The solution's, if it has one.
};

/// This process's.
Lockstep& lockstep();
inline bool is_rank() { return lockstep().agree != nullptr; }

void wait_for_ranks();
/// The clock of rank 0.
Clock::time_point agreed_now();
Timing slowest(const Timing& own);

}  // namespace assay::host
