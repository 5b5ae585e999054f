#include "host/fleet/link_evidence.hpp"

#include <algorithm>
#include <numeric>

#include "host/measure/statistics.hpp"

namespace assay::host {
namespace {

/// Bad measurements that convict a slow pair, or a node that fails.
constexpr size_t enough_repeats = 3;

/// Of an even count the higher of the middle two, as a fault only lowers a rate.
double upper_median(std::vector<double> rates) {
  std::ranges::sort(rates);
  return rates.at(rates.size() / 2);
}

}  // namespace

LinkEvidence::LinkEvidence(const LinkRecord& record, const LinkLimits& limits)
    : nodes_(record.nodes.size()),
      last_good_round_(nodes_),
      bad_streaks_(nodes_),
      bad_nodes_(nodes_),
      group_of_(nodes_) {
  for (const LinkMeasurement& each : record.measurements) {
    PairEvidence& pair = pairs_[{each.first, each.second}];
    pair.attempts.push_back(&each);
    pair.best_gbps = std::max(pair.best_gbps, each.gbps);
    pair.has_wrong_data = pair.has_wrong_data || each.is_wrong;
  }
  set_threshold(limits);
  for (const LinkMeasurement& each : record.measurements) {
    for (const size_t node : {each.first, each.second}) {
      bad_streaks_[node].push_back(&each);
      if (!is_good(each)) continue;
      last_good_round_[node] = each.round;
      bad_streaks_[node].clear();
    }
  }
  for (size_t node = 0; node < nodes_; ++node) bad_nodes_[node] = has_witnessed_streak(node);
  for (const NodePair& pair : scheduled_pairs(record)) {
    if (!pairs_.contains(pair) && !is_dead_node(pair.first) && !is_dead_node(pair.second))
      unmeasured_.push_back(pair);
  }
  if (unmeasured_.empty()) find_cut_off_groups();
}

const PairEvidence* LinkEvidence::find(size_t one, size_t other) const {
  const auto found = pairs_.find({std::min(one, other), std::max(one, other)});
  return found != pairs_.end() ? &found->second : nullptr;
}

// A slow node slows all its pairs, which in a small fleet are most pairs. So the nodes are first
// compared by their best rates, and the slow ones have no say in what is usual.
void LinkEvidence::set_threshold(const LinkLimits& limits) {
  constexpr size_t fewest_pairs_for_a_spread = 10;
  constexpr double upper_quartile_in_deviations = 0.6745;
  allowance_ = limits.tolerance;
  threshold_gbps_ = limits.min_gbps.value_or(0);
  std::vector<double> best(nodes_);
  for (const auto& [ends, pair] : pairs_) {
    for (const size_t node : {ends.first, ends.second})
      best[node] = std::max(best[node], pair.best_gbps.value_or(0));
  }
  std::vector<double> rates = best;
  std::erase(rates, 0);
  if (rates.empty()) return;
  const double least = upper_median(std::exchange(rates, {})) * (1 - limits.tolerance);
  for (const auto& [ends, pair] : pairs_) {
    if (pair.best_gbps && std::min(best[ends.first], best[ends.second]) >= least)
      rates.push_back(*pair.best_gbps);
  }
  usual_gbps_ = upper_median(rates);
  if (rates.size() >= fewest_pairs_for_a_spread) {
    // From the faster half alone, so that slow pairs cannot widen it and hide in it.
    const double spread =
        (quantile(sorted(rates), 0.75) / *usual_gbps_ - 1) / upper_quartile_in_deviations;
    const double widest = std::min(2 * limits.tolerance, (1 + limits.tolerance) / 2);
    allowance_ = std::clamp(3 * spread, limits.tolerance, widest);
  }
  threshold_gbps_ = std::max(threshold_gbps_, *usual_gbps_ * (1 - allowance_));
}

bool LinkEvidence::is_confirmed_bad(const PairEvidence& pair) const {
  const bool has_only_failed = !pair.best_gbps;
  return !is_good(pair) && pair.attempts.size() >= (has_only_failed ? 2 : enough_repeats);
}

std::vector<size_t> LinkEvidence::streak_partners(size_t node) const {
  std::vector<size_t> partners;
  partners.reserve(bad_streaks_[node].size());
  for (const LinkMeasurement* each : bad_streaks_[node]) partners.push_back(each->partner_of(node));
  std::ranges::sort(partners);
  partners.erase(std::unique(partners.begin(), partners.end()), partners.end());
  return partners;
}

// A node that was good once must now be bad with a partner that it was good with. Or else its
// streak may only be several bad links that happened to come last.
bool LinkEvidence::has_witnessed_streak(size_t node) const {
  constexpr size_t enough_to_be_slow = 5;  // In a small fleet, that takes repeats of its pairs.
  const auto& streak = bad_streaks_[node];
  if (streak.size() < enough_repeats ||
      streak_partners(node).size() < std::min(enough_repeats, nodes_ - 1))
    return false;
  std::optional<size_t> witness;
  bool has_two_witnesses = false;
  bool has_changed = false;
  size_t witnessed = 0;
  size_t failures = 0;
  for (const LinkMeasurement* each : streak) {
    const size_t partner = each->partner_of(node);
    if (!is_good_after(partner, each->round)) continue;
    has_two_witnesses = has_two_witnesses || witness.value_or(partner) != partner;
    witness = partner;
    ++witnessed;
    if (!each->gbps) ++failures;
    has_changed = has_changed || find(node, partner)->best_gbps >= threshold_gbps_;
  }
  return has_two_witnesses && (witnessed >= enough_to_be_slow || failures >= 2) &&
         (has_changed || !was_ever_good(node));
}

bool LinkEvidence::is_dead_node(size_t node) const {
  const auto& streak = bad_streaks_[node];
  return bad_nodes_[node] && std::none_of(streak.end() - enough_repeats, streak.end(),
                                          [](const LinkMeasurement* each) { return each->gbps; });
}

// The groups are the connected components of the graph of good pairs.
void LinkEvidence::find_cut_off_groups() {
  constexpr size_t fewest_bad_pairs = 4;
  std::vector<size_t> roots(nodes_);
  std::iota(roots.begin(), roots.end(), 0);
  const auto root_of = [&](size_t node) {
    while (roots[node] != node) node = roots[node] = roots[roots[node]];
    return node;
  };
  const auto counts = [&](const NodePair& ends) {
    return !bad_nodes_[ends.first] && !bad_nodes_[ends.second];
  };
  for (const auto& [ends, pair] : pairs_) {
    if (counts(ends) && is_good(pair)) roots[root_of(ends.second)] = root_of(ends.first);
  }
  std::vector<std::vector<size_t>> components(nodes_);
  for (size_t node = 0; node < nodes_; ++node) components[root_of(node)].push_back(node);
  const auto largest = std::ranges::max_element(components, {}, &std::vector<size_t>::size);
  const auto main = static_cast<size_t>(largest - components.begin());
  std::vector<size_t> bad_pairs(nodes_);  // With the largest, by component.
  for (const auto& [ends, pair] : pairs_) {
    const size_t one = root_of(ends.first);
    const size_t other = root_of(ends.second);
    if (counts(ends) && (one == main) != (other == main)) ++bad_pairs[one == main ? other : one];
  }
  for (size_t root = 0; root < nodes_; ++root) {
    if (components[root].size() < 2 || bad_pairs[root] < fewest_bad_pairs) continue;
    groups_.push_back(components[root]);
    for (const size_t node : components[root]) group_of_[node] = groups_.size();
  }
}

}  // namespace assay::host
