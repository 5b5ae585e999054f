// "NAME,KEY=VALUE:PATH", with or without its options and its path, as the reports to write.
#pragma once

#include "host/registry/registry.hpp"
#include "host/suite/diagnostics.hpp"

namespace assay::host {

struct ReportRequest {
  const ReporterOffer* reporter = nullptr;
  std::string path;  ///< Empty for standard output.
  Value options;
  Position at;
  bool is_results_document = false;  ///< It writes a whole run, which can be read again.
};

/// The kinds of stream.
inline constexpr const char* run_stream = "run";
inline constexpr const char* comparison_stream = "comparison";
inline constexpr const char* fleet_stream = "fleet";

/// Checks the names, and that no two reports go to one file.
std::vector<ReportRequest> read_report_requests(const std::vector<LocatedText>& formats,
                                                const char* kind, const Registry& registry,
                                                Diagnostics& diagnostics);

}  // namespace assay::host
