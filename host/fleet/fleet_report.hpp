// `assay fleet report`, with which `fleet run` ends too.
#pragma once

#include "host/fleet/fleet_digest.hpp"
#include "host/fleet/link_record.hpp"
#include "host/pipeline/context.hpp"

namespace assay::host {

struct FleetReportOptions {
  std::string folder;
  std::vector<LocatedText> formats;
  std::optional<double> tolerance;
  std::optional<double> min_gbps;  ///< For links.
  std::string baseline;
  Words nodes;  ///< Those of --nodelist.

  /// The limits of a folder of links, with those that were given in their place.
  LinkLimits laid_over(const LinkLimits& saved) const {
    return {tolerance.value_or(saved.tolerance), min_gbps ? min_gbps : saved.min_gbps};
  }
};

class FleetReport {
 public:
  /// Ends the context's checks and reads the baseline, so that no fault of the options shows only
  /// after a night's run. Throws InputError.
  FleetReport(Context& context, const FleetReportOptions& options);

  /// Throws InputError if a report is known to have nowhere to go.
  void check_destinations() const;
  /// Judges the folder's runs, and reports them. Returns the worst verdict, or nothing if a report
  /// could not be written.
  std::optional<Health> write() const { return write_against(past_ ? &*past_ : nullptr); }
  /// The same, but a baseline that can judge no device is left out, and counts as a failure.
  std::optional<Health> write_after_measuring() const;

 private:
  void add_vanished(FleetDigest& fleet_digest, const FleetDigest& past) const;
  std::optional<Health> write_against(const FleetDigest* past) const;

  const FleetReportOptions& options_;
  const Workloads& workloads_;
  std::vector<ReportRequest> reports_;
  std::optional<FleetDigest> past_;
};

/// The folder may also be that of `fleet links`. Returns the exit status.
int report_fleet(Context& context, const FleetReportOptions& options);

}  // namespace assay::host
