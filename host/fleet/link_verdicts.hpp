// The verdicts on a fleet's links. It is pure, and docs/links.md has the document that they become.
#pragma once

#include "host/fleet/link_evidence.hpp"

namespace assay::host {

/// From the best to the worst.
enum class LinkVerdict { ok, unsure, slow, failed };
constexpr std::array<std::string_view, 4> names_of(LinkVerdict /*type*/) {
  return {"ok", "unsure", "slow", "failed"};
}

enum class LinkSuspect { node, group, link, unknown };
constexpr std::array<std::string_view, 4> names_of(LinkSuspect /*type*/) {
  return {"node", "group", "link", "unknown"};
}

struct LinkFinding {
  LinkVerdict verdict = LinkVerdict::unsure;
  LinkSuspect suspect = LinkSuspect::unknown;
  Words nodes{};
  std::string hostlist{};
  std::optional<double> gbps{};
  std::string reason{};

  static constexpr bool writes_nulls = true;
  ASSAY_FIELDS(verdict, suspect, nodes, hostlist, gbps, reason)
};

/// A row of the matrix.
struct LinkNode {
  std::string name;
  LinkVerdict verdict = LinkVerdict::ok;
  std::optional<double> median_gbps{};
  std::vector<std::optional<double>> gbps{};        ///< With each node.
  std::vector<std::optional<LinkVerdict>> pairs{};  ///< Nothing for one that was not measured.

  static constexpr bool writes_nulls = true;
  ASSAY_FIELDS(name, verdict, median_gbps, gbps, pairs)
};

struct LinkVerdicts {
  std::string suite;
  std::string started;
  std::string case_id;
  LinkLimits limits;
  std::optional<double> usual_gbps{};
  std::optional<double> threshold_gbps{};
  uint64_t pairs = 0;  ///< That were measured.
  uint64_t rounds = 0;
  std::string hostlist{};               ///< Of the nodes that are at fault themselves.
  std::vector<LinkFinding> findings{};  ///< The worst first.
  Words notes{};
  std::vector<LinkNode> nodes{};

  LinkVerdict verdict() const {
    return findings.empty() ? LinkVerdict::ok : findings.front().verdict;
  }

  /// The document without its nodes. It is never read back.
  static constexpr bool writes_nulls = true;
  static void fields(const LinkVerdicts& self, auto&& field) {
    field("suite", self.suite);
    field("started", self.started);
    field("case", self.case_id);
    field("verdict", self.verdict());
    field("tolerance", self.limits.tolerance);
    field("min_gbps", self.limits.min_gbps);
    field("usual_gbps", self.usual_gbps);
    field("threshold_gbps", self.threshold_gbps);
    field("pairs", self.pairs);
    field("rounds", self.rounds);
    field("hostlist", self.hostlist);
    field("findings", self.findings);
    field("notes", self.notes);
  }
};

LinkVerdicts judge_links(const LinkRecord& record, const LinkLimits& limits);

}  // namespace assay::host
