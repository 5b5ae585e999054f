// Which ranks a collective's bad end is due to. One that dies or hangs takes the others with it, so
// most of what they report is only its effect.
#pragma once

#include "host/run/rank_link.hpp"

namespace assay::host {

/// What the supervisor knows of a rank during a task.
struct RankState {
  std::optional<RankReport> report{};
  uint64_t arrival = 0;                ///< Of its report, among the others'.
  std::optional<Agreement> waiting{};  ///< Its part, while it waits for the others'.
  RankPulse pulse{};                   ///< The latest.
  Duration silent_for{};

  bool has_status(Status status) const { return report && report->round.status == status; }
};

struct RankFault {
  std::vector<size_t> ranks;
  Round round;  ///< Its message does not name them.
};

/// Of ranks that did not all end well, and did not all skip the case.
RankFault find_rank_fault(const std::vector<RankState>& ranks, Duration step_limit);

}  // namespace assay::host
