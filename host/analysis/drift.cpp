#include "host/analysis/drift.hpp"

#include "host/analysis/summary.hpp"

namespace assay::host {
namespace {

std::optional<std::string> model_of(ResultInRun measured) {
  return Facts(measured.run.facts_of(measured.result.about.device_id())).name();
}

}  // namespace

DriftEvidence drift_evidence(ResultInRun before, ResultInRun after) {
  const Result& one = before.result;
  const Result& other = after.result;
  if (!one.time || !other.time || one.round_references_ns.empty() ||
      other.round_references_ns.empty() || model_of(before) != model_of(after) ||
      one.found.method.threads != other.found.method.threads) {
    return {};
  }
  return {one.round_references_ns, other.round_references_ns, round_scores(one, RankBy::min),
          round_scores(other, RankBy::min)};
}

}  // namespace assay::host
