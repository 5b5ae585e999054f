// The old side of the gate: its plan, and what makes it less than a true old version.
#pragma once

#include "host/gate/old_checkout.hpp"
#include "host/gate/paired_run.hpp"
#include "host/pipeline/run.hpp"

namespace assay::host {

/// The place among the suite's entries of the one that a case is of. Nothing for another suite's.
std::optional<size_t> entry_of(const PlannedCase& planned, const Suite& suite);

class OldSide {
 public:
  /// `suites` are those that `after` joins. Throws InputError if the old version of one cannot be
  /// read, as the new one in its place would hide what has changed.
  OldSide(const PlannedRun& after, const std::vector<Suite>& suites, const RunArguments& arguments,
          const std::string& folder, const Words& plugin_folders);

  const PlannedRun& run() const { return run_; }

  /// Throws InputError if every pair runs the same files on both sides: it could never fail.
  Words warnings(const std::vector<CasePair>& pairs) const;
  /// Why equal times would not show that the case is as fast as it was; nothing if they would.
  std::optional<std::string> doubt_about(const CasePair& pair) const;

 private:
  Suite read_old_suite(const std::vector<Suite>& suites, const SuiteArguments& source);
  PlanOptions old_options(PlanOptions options) const;

  const PlannedRun& after_;
  std::string folder_;
  OldCheckout checkout_;
  Words warnings_;
  Words lacking_suites_;  ///< By the new side's entry: its suite, if the old checkout lacks that.
  Diagnostics diagnostics_;  ///< Its errors are only warnings: what the old side lacks may be new.
  Discovery discovery_;
  PlannedRun run_;
};

}  // namespace assay::host
