// Measuring the old and the new side of each case in turn.
#pragma once

#include "host/gate/alternation.hpp"
#include "host/run/supervisor.hpp"

namespace assay::host {

struct CasePair {
  const PlannedCase* before;
  const PlannedCase* after;
};

struct PairedCases {
  std::vector<CasePair> pairs;             ///< Both sides can be run.
  std::vector<const PlannedCase*> others;  ///< The cases of either side that are in no pair.
};

PairedCases pair_up(const Plan& before, const Plan& after);

/// Each round has a fresh process, and chance decides which side goes first. Returns the verdict of
/// each pair, by its new side's id. An interrupt only ends the budget.
std::map<std::string, Judgement> run_pairs(const PairedCases& paired, double threshold,
                                           Duration budget, Supervisor& supervisor);

/// Many short rounds tell more than a few long ones. This cuts the default rule's time.
Suite with_short_rounds(Suite suite);

}  // namespace assay::host
