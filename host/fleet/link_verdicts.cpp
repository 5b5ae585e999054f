#include "host/fleet/link_verdicts.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "common/rates.hpp"
#include "common/text.hpp"
#include "host/fleet/hostlist.hpp"
#include "host/fleet/link_schedule.hpp"
#include "host/measure/statistics.hpp"

namespace assay::host {
namespace {

using LinkMeasurements = std::vector<const LinkMeasurement*>;

std::string gbps_text(double gbps) { return rate_text(gbps, "B/s"); }

class LinkJudge {
 public:
  LinkJudge(const LinkRecord& record, const LinkLimits& limits)
      : record_(record),
        evidence_(record, limits),
        verdicts_{record.suite, record.started, record.case_id, limits} {}

  LinkVerdicts judge() {
    verdicts_.pairs = evidence_.pairs().size();
    verdicts_.rounds = record_.rounds();
    verdicts_.usual_gbps = evidence_.usual_gbps();
    if (evidence_.threshold_gbps() > 0) verdicts_.threshold_gbps = evidence_.threshold_gbps();
    for (size_t node = 0; node < count(); ++node) verdicts_.nodes.push_back(row_of(node));
    if (!blame_all()) {
      for (size_t node = 0; node < count(); ++node) blame_node(node);
      for (const auto& group : evidence_.cut_off_groups()) blame_group(group);
      for (const auto& [ends, pair] : evidence_.pairs()) judge_pair(ends, pair);
    }
    find_gaps();
    add_notes();
    std::ranges::stable_sort(verdicts_.findings, {}, [](const LinkFinding& each) {
      return std::pair(-static_cast<int>(each.verdict), each.suspect);
    });
    verdicts_.hostlist = compress_hostlist(at_fault_);
    return std::move(verdicts_);
  }

 private:
  size_t count() const { return record_.nodes.size(); }

  LinkNode row_of(size_t node) const {
    LinkNode row{record_.nodes[node]};
    std::vector<double> rates;
    for (size_t other = 0; other < count(); ++other) {
      const PairEvidence* pair = evidence_.find(node, other);
      const bool has_rate = pair != nullptr && pair->best_gbps && !pair->has_wrong_data;
      row.gbps.push_back(has_rate ? pair->best_gbps : std::nullopt);
      auto& verdict = row.pairs.emplace_back();
      if (pair != nullptr) verdict = LinkVerdict::failed;
      if (!has_rate) continue;
      verdict = evidence_.is_good(*pair) ? LinkVerdict::ok : LinkVerdict::slow;
      rates.push_back(*pair->best_gbps);
    }
    if (!rates.empty()) row.median_gbps = median(rates);
    if (std::ranges::count(row.pairs, std::optional<LinkVerdict>()) == std::ssize(row.pairs))
      row.verdict = LinkVerdict::unsure;
    return row;
  }

  std::string shortfall_text(double gbps) const {
    const double usual = evidence_.usual_gbps().value_or(gbps);
    if (gbps >= usual * (1 - evidence_.allowance())) {
      return fmt::format("{}, below the --min-rate of {}", gbps_text(gbps),
                         gbps_text(evidence_.threshold_gbps()));
    }
    return fmt::format("{}, {}% below the usual {}", gbps_text(gbps),
                       short_number_text(100 * (1 - gbps / usual)), gbps_text(usual));
  }

  /// The verdict and the reason's start, from bad measurements. `scope` says whom they were with.
  LinkFinding finding_from(const LinkMeasurements& bad, const std::string& scope) const {
    const LinkMeasurement* fault = bad.back()->gbps ? nullptr : bad.back();
    std::vector<double> rates;
    for (const LinkMeasurement* each : bad) {
      if (each->is_wrong) fault = each;
      if (each->gbps) rates.push_back(*each->gbps);
    }
    if (fault != nullptr) {
      return {.verdict = LinkVerdict::failed,
              .reason = fmt::format("{} {} ({})", fault->is_wrong ? "wrong data" : "failed", scope,
                                    fault->fault.value_or(""))};
    }
    const double best = std::ranges::max(rates);
    return {.verdict = LinkVerdict::slow,
            .gbps = best,
            .reason = fmt::format("slow {}: at best {}", scope, shortfall_text(best))};
  }

  void add(LinkFinding finding, LinkSuspect suspect, const std::vector<size_t>& nodes) {
    finding.suspect = suspect;
    for (const size_t node : nodes) {
      finding.nodes.push_back(record_.nodes[node]);
      if (suspect == LinkSuspect::link) continue;
      LinkVerdict& own = verdicts_.nodes[node].verdict;
      own = std::max(own, suspect == LinkSuspect::unknown ? LinkVerdict::unsure : finding.verdict);
      if (suspect != LinkSuspect::unknown) at_fault_.push_back(record_.nodes[node]);
    }
    finding.hostlist = compress_hostlist(finding.nodes);
    verdicts_.findings.push_back(std::move(finding));
  }

  /// With no good pair there is nothing to tell one suspect from another. Returns whether it is so.
  bool blame_all() {
    LinkMeasurements all;
    std::set<size_t> nodes;
    for (const LinkMeasurement& each : record_.measurements) {
      if (evidence_.is_good(each)) return false;
      all.push_back(&each);
      nodes.insert({each.first, each.second});
    }
    if (evidence_.pairs().size() < 2) return false;
    LinkFinding finding = finding_from(all, "in every pair");
    finding.reason += "; suspect what they share: the launcher, the library or the network";
    add(finding, LinkSuspect::unknown, {nodes.begin(), nodes.end()});
    return true;
  }

  void blame_node(size_t node) {
    if (!evidence_.is_bad_node(node)) return;
    // What it did with another bad node says nothing of it.
    LinkMeasurements bad;
    std::set<size_t> partners;
    for (const LinkMeasurement* each : evidence_.bad_streak(node)) {
      const size_t partner = each->partner_of(node);
      if (evidence_.is_bad_node(partner) && !evidence_.is_good_after(partner, each->round))
        continue;
      bad.push_back(each);
      partners.insert(partner);
    }
    LinkFinding finding = finding_from(
        bad, fmt::format("with {} {} partners",
                         evidence_.was_ever_good(node) ? "its last" : "each of", partners.size()));
    finding.reason += "; they do well with other nodes";
    add(finding, LinkSuspect::node, {node});
  }

  void blame_group(const std::vector<size_t>& group) {
    LinkMeasurements outward;
    for (const LinkMeasurement& each : record_.measurements) {
      if (std::ranges::binary_search(group, each.first) !=
              std::ranges::binary_search(group, each.second) &&
          !evidence_.is_good(each) && !evidence_.is_bad_node(each.first) &&
          !evidence_.is_bad_node(each.second))
        outward.push_back(&each);
    }
    LinkFinding finding = finding_from(outward, "with every other node");
    finding.reason += "; they do well among themselves, so suspect their switch's uplink";
    add(finding, LinkSuspect::group, group);
  }

  void judge_pair(const NodePair& ends, const PairEvidence& pair) {
    const auto [one, other] = ends;
    // That a node is slow does not explain wrong data.
    const bool has_failed_node = std::max(verdicts_.nodes[one].verdict,
                                          verdicts_.nodes[other].verdict) == LinkVerdict::failed;
    if (evidence_.is_explained(one, other) && (has_failed_node || !pair.has_wrong_data)) return;
    LinkMeasurements bad = pair.attempts;
    std::erase_if(bad, [&](const LinkMeasurement* each) { return evidence_.is_good(*each); });
    if (evidence_.is_good(pair)) {
      if (!bad.empty() && bad.front()->gbps) ++cleared_pairs_;
      std::erase_if(bad, [](const LinkMeasurement* each) { return each->gbps; });
    }
    if (bad.empty()) return;
    LinkFinding finding = finding_from(
        bad, fmt::format("in {} of {}", bad.size(), counted(pair.attempts.size(), "attempt")));
    const uint64_t last = bad.back()->round;
    const bool repeats = evidence_.is_confirmed_bad(pair) && bad.size() > 1;
    const bool is_located = repeats && bad.size() == pair.attempts.size() &&
                            evidence_.is_good_after(one, last) &&
                            evidence_.is_good_after(other, last);
    if (!repeats && !pair.has_wrong_data) finding.verdict = LinkVerdict::unsure;
    finding.reason += is_located ? "; both nodes do well with others"
                      : repeats
                          ? "; too few other pairs are good to tell a bad node from a bad link"
                          : "; that is too seldom to tell what is at fault";
    add(finding, is_located ? LinkSuspect::link : LinkSuspect::unknown, {one, other});
  }

  /// What keeps a run with no bad pair from passing.
  void find_gaps() {
    const auto add_doubt = [&](std::string reason) {
      add({.reason = std::move(reason)}, LinkSuspect::unknown, {});
    };
    if (const size_t left = evidence_.unmeasured().size(); left > 0 && !has_only_failures(record_))
      add_doubt(counted(left, "pair") + " not measured yet; go on with --resume");
    if (count() == 2 && evidence_.usual_gbps() && !verdicts_.limits.min_gbps)
      add_doubt("a single pair has no other to be compared with; give --min-rate");
  }

  void add_notes() {
    Words& notes = verdicts_.notes;
    if (cleared_pairs_ > 0)
      notes.push_back("Slow once, but not when measured again: " + counted(cleared_pairs_, "pair") +
                      ".");
    if (evidence_.allowance() > verdicts_.limits.tolerance) {
      notes.push_back(
          fmt::format("The pairs vary so much that only {}% below the usual rate counts as slow.",
                      short_number_text(100 * evidence_.allowance())));
    }
    const double far_above = evidence_.usual_gbps().value_or(0) / (1 - evidence_.allowance());
    std::vector<double> fast;
    for (const auto& [ends, pair] : evidence_.pairs()) {
      if (pair.best_gbps > far_above) fast.push_back(*pair.best_gbps);
    }
    if (!fast.empty() && !verdicts_.limits.min_gbps) {
      notes.push_back(fmt::format(
          "Far above the usual rate: {}, at about {}. If all should be that fast, give --min-rate.",
          counted(fast.size(), "pair"), gbps_text(median(fast))));
    }
    if (record_.partners > 0 && record_.partners + 1 < count()) {
      notes.push_back(
          fmt::format("Each node was to meet {} of {} others, so a bad link may go unseen.",
                      record_.partners, count() - 1));
    }
  }

  const LinkRecord& record_;
  LinkEvidence evidence_;
  LinkVerdicts verdicts_;
  Words at_fault_;
  size_t cleared_pairs_ = 0;
};

}  // namespace

LinkVerdicts judge_links(const LinkRecord& record, const LinkLimits& limits) {
  return LinkJudge(record, limits).judge();
}

}  // namespace assay::host
