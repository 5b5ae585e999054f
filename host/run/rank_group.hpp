// The ranks of a collective as their supervisor sees them. It works out their agreements
// (host/verify/lockstep.hpp), so it always knows which of them the others wait for.
#pragma once

#include "host/run/rank_faults.hpp"
#include "host/run/rank_launch.hpp"
#include "host/run/request.hpp"

namespace assay::host {

/// Its functions throw Interrupted.
class RankGroup {
 public:
  /// For that case, and all that it `serves`. Throws Error if they do not start.
  explicit RankGroup(const PlannedCase& planned);
  /// One rank on the cluster's first node, for `list_devices`.
  explicit RankGroup(const Cluster& cluster);

  bool serves(const PlannedCase& planned) const;
  /// The ids of the ranks' workers, each on its node.
  const std::vector<int>& workers() const { return workers_; }

  /// Whatever goes wrong is in the round's status. After a fault the group is of no more use.
  Round measure(const PlannedCase& planned, uint64_t number, const WhileWaiting& while_waiting);
  /// As the backend gives them. Throws Error.
  Value list_devices(const BackendOffer& backend, Duration limit);

 private:
  /// Waits until it has the case's devices on every node.
  void lock_devices(const PlannedCase& planned);
  /// Their answers, by rank. Throws Failed.
  Value::List ask_all(const RankTask& task);
  /// Gives each rank its task. Returns when all have reported, or some have ended badly.
  std::vector<RankState> run(const std::vector<RankTask>& tasks,
                             const WhileWaiting& while_waiting = {});
  void hear(size_t rank, RankState& state);
  void settle(std::vector<RankState>& states) const;

  Words nodes_;
  RankLaunch launch_;
  std::vector<RankLink> links_;  ///< They close before the launch ends.
  std::optional<PlannedCase> started_for_;
  std::vector<int> workers_;
  uint64_t reports_ = 0;
};

}  // namespace assay::host
