// What the measurements of pairs prove about nodes and links. It is pure.
#pragma once

#include <map>

#include "host/fleet/link_record.hpp"

namespace assay::host {

/// All the measurements of one pair.
struct PairEvidence {
  std::vector<const LinkMeasurement*> attempts;
  std::optional<double> best_gbps;  ///< Noise only ever slows a transfer.
  bool has_wrong_data = false;
};

/// A measurement is good if it has a rate that reaches the threshold, and otherwise bad.
class LinkEvidence {
 public:
  /// It points into the record.
  LinkEvidence(const LinkRecord& record, const LinkLimits& limits);

  const std::map<NodePair, PairEvidence>& pairs() const { return pairs_; }
  /// Null if they were not measured together.
  const PairEvidence* find(size_t one, size_t other) const;
  /// Those of the schedule that have no measurement, in its order.
  const std::vector<NodePair>& unmeasured() const { return unmeasured_; }

  /// The median pair's rate, without the nodes that are slow with everybody.
  std::optional<double> usual_gbps() const { return usual_gbps_; }
  /// How far below that a sound pair may be: the tolerance, or more if the pairs vary much.
  double allowance() const { return allowance_; }
  double threshold_gbps() const { return threshold_gbps_; }

  bool is_good(const LinkMeasurement& each) const { return each.gbps >= threshold_gbps_; }
  bool is_good(const PairEvidence& pair) const {
    return pair.best_gbps >= threshold_gbps_ && !pair.has_wrong_data;
  }
  /// Whether it has been bad too often for noise.
  bool is_confirmed_bad(const PairEvidence& pair) const;
  /// Whether the node had a good measurement after that round.
  bool is_good_after(size_t node, uint64_t round) const { return last_good_round_[node] > round; }
  bool was_ever_good(size_t node) const { return last_good_round_[node].has_value(); }

  /// Its measurements since its last good one.
  const std::vector<const LinkMeasurement*>& bad_streak(size_t node) const {
    return bad_streaks_[node];
  }
  /// The other ends of those, each once.
  std::vector<size_t> streak_partners(size_t node) const;

  /// Whether its bad streak is with several partners, which were good with others afterwards.
  bool is_bad_node(size_t node) const { return bad_nodes_[node]; }
  /// A bad node whose last measurements all failed. It is not measured again.
  bool is_dead_node(size_t node) const;
  /// Sets of nodes that are good among themselves and bad with all the rest, which are more.
  const std::vector<std::vector<size_t>>& cut_off_groups() const { return groups_; }
  /// Whether a bad node or a cut-off group accounts for the pair's being bad.
  bool is_explained(size_t one, size_t other) const {
    return bad_nodes_[one] || bad_nodes_[other] || group_of_[one] != group_of_[other];
  }

 private:
  void set_threshold(const LinkLimits& limits);
  bool has_witnessed_streak(size_t node) const;
  void find_cut_off_groups();

  size_t nodes_;
  std::map<NodePair, PairEvidence> pairs_;
  std::vector<NodePair> unmeasured_;
  std::optional<double> usual_gbps_;
  double allowance_ = 0;
  double threshold_gbps_ = 0;
  std::vector<std::optional<uint64_t>> last_good_round_;
  std::vector<std::vector<const LinkMeasurement*>> bad_streaks_;
  std::vector<bool> bad_nodes_;
  std::vector<std::vector<size_t>> groups_;
  std::vector<size_t> group_of_;  ///< 0 for a node in none.
};

}  // namespace assay::host
