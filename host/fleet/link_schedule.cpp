#include "host/fleet/link_schedule.hpp"

#include <algorithm>

namespace assay::host {
namespace {

class LinkRound {
 public:
  LinkRound(const LinkRecord& record, const LinkLimits& limits)
      : evidence_(record, limits), is_taken_(record.nodes.size()) {}

  std::vector<NodePair> choose() {
    // A node that may have died costs a time limit in every round, so that is settled at once.
    add_controls([&](size_t node) { return is_in_doubt(node, 2, /*only_failures=*/true); });
    for (const auto& [one, other] : evidence_.unmeasured()) add(one, other);
    if (!evidence_.unmeasured().empty()) return pairs_;
    add_controls([&](size_t node) { return is_in_doubt(node, 2); });
    for (const auto& [ends, pair] : evidence_.pairs()) {
      if (!evidence_.is_good(pair) && !evidence_.is_confirmed_bad(pair) &&
          !evidence_.is_explained(ends.first, ends.second))
        add(ends.first, ends.second);
    }
    add_controls([&](size_t node) { return is_in_doubt(node, 1); });
    return pairs_;
  }

 private:
  void add(size_t one, size_t other) {
    if (is_taken_[one] || is_taken_[other]) return;
    is_taken_[one] = is_taken_[other] = true;
    pairs_.emplace_back(std::min(one, other), std::max(one, other));
  }

  /// Whether its bad streak has that many partners that nothing accounts for.
  bool is_in_doubt(size_t node, size_t partners, bool only_failures = false) const {
    std::vector<size_t> found;
    for (const LinkMeasurement* each : evidence_.bad_streak(node)) {
      const size_t partner = each->partner_of(node);
      if (!evidence_.is_explained(node, partner) && !(only_failures && each->gbps) &&
          std::ranges::count(found, partner) == 0)
        found.push_back(partner);
      if (found.size() == partners) return true;
    }
    return false;
  }

  /// A control pairs a node in doubt with one that is sound, and if it can, that it was good with.
  void add_controls(const auto& wants) {
    for (size_t node = 0; node < is_taken_.size(); ++node) {
      if (is_taken_[node] || !wants(node)) continue;
      if (const auto partner = control_for(node)) add(node, *partner);
    }
  }

  std::optional<size_t> control_for(size_t node) const {
    constexpr size_t most_attempts = 6;  // Of one pair, so that a flapping link ends too.
    constexpr ptrdiff_t most_controls = 3;
    const std::vector<size_t> tried = evidence_.streak_partners(node);
    const auto was_good_with = [&](size_t other) {
      const PairEvidence* pair = evidence_.find(node, other);
      return pair != nullptr && evidence_.is_good(*pair);
    };
    if (std::ranges::count_if(tried, was_good_with) >= most_controls) return std::nullopt;
    std::optional<size_t> chosen;
    std::pair<bool, bool> chosen_rank;
    for (size_t other = 0; other < is_taken_.size(); ++other) {
      if (other == node || is_taken_[other] || !evidence_.was_ever_good(other) ||
          evidence_.is_explained(node, other) || std::ranges::binary_search(tried, other))
        continue;
      const PairEvidence* pair = evidence_.find(node, other);
      if (pair == nullptr ? std::ssize(tried) > most_controls
                          : !was_good_with(other) || pair->attempts.size() >= most_attempts)
        continue;
      const std::pair rank(pair != nullptr, !is_in_doubt(other, 1));
      if (chosen && rank <= chosen_rank) continue;
      chosen = other;
      chosen_rank = rank;
    }
    return chosen;
  }

  LinkEvidence evidence_;
  std::vector<bool> is_taken_;
  std::vector<NodePair> pairs_;
};

}  // namespace

bool has_only_failures(const LinkRecord& record) {
  return record.rounds() >= 3 && std::ranges::none_of(record.measurements, [](const auto& each) {
           return each.gbps.has_value();
         });
}

std::vector<NodePair> next_link_round(const LinkRecord& record, const LinkLimits& limits) {
  return has_only_failures(record) ? std::vector<NodePair>{} : LinkRound(record, limits).choose();
}

}  // namespace assay::host
