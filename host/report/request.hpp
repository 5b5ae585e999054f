// "NAME" or "NAME:PATH", as the reports to write.
#pragma once

#include "host/registry/registry.hpp"
#include "host/suite/diagnostics.hpp"

namespace assay::host {

struct ReportRequest {
  const ReporterOffer* reporter = nullptr;
  std::string path;  ///< Empty for standard output.
  Value options;
  Position at;
};

/// The kind of a run's stream of events.
inline constexpr const char* run_stream = "run";

/// Checks the names, and that no two reports go to one file.
std::vector<ReportRequest> read_report_requests(const std::vector<Spelt>& formats,
                                                const Registry& registry, Diagnostics& diagnostics);

}  // namespace assay::host
