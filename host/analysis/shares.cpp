#include "host/analysis/shares.hpp"

#include <algorithm>
#include <map>

#include "host/analysis/judging.hpp"
#include "host/analysis/summary.hpp"

namespace assay::host {
namespace {

/// Each solution's first result, which is its fastest.
std::map<std::string, const Result*> best_of_each(const Contest& contest) {
  std::map<std::string, const Result*> best;
  for (const Result& result : contest) best.emplace(result.about.solution, &result);
  return best;
}

bool is_right(const Result& result) {
  return result.time && result.found.validation.verdict == CheckVerdict::passed;
}

bool is_surely_faster(const Result& result, const Result& peer) {
  const RankBy by = result.about.rank_by;
  return judge_in_turns(round_scores(result, by), round_scores(peer, by), least_lead).change ==
         Change::slower;
}

void count_beside(Shares& shares, const Result& result, const Result& peer) {
  auto share = std::ranges::find(shares.peers, peer.about.solution, &PeerShare::solution);
  if (share == shares.peers.end()) share = shares.peers.insert(share, {peer.about.solution});
  if (!peer.time) return;
  ++share->measured;
  if (is_right(result) && is_surely_faster(result, peer)) ++share->faster;
}

}  // namespace

std::vector<Shares> shares_of(const std::vector<Contest>& contests) {
  std::map<std::pair<std::string, std::string>, Shares> counted;
  for (const Contest& contest : contests) {
    const auto best = best_of_each(contest);
    for (const auto& [name, result] : best) {
      const Case& about = result->about;
      if (!about.is_scored || !about.device) continue;
      const Shares none{about.workload, about.device_id(), about.settings, name};
      Shares& shares = counted.try_emplace({about.family(), name}, none).first->second;
      ++shares.problems;
      if (is_right(*result)) ++shares.right;
      for (const auto& [peer_name, peer] : best) {
        if (!peer->about.is_scored) count_beside(shares, *result, *peer);
      }
    }
  }
  std::vector<Shares> all;
  for (auto& [key, shares] : counted) {
    if (shares.problems > 1) all.push_back(std::move(shares));
  }
  return all;
}

}  // namespace assay::host
