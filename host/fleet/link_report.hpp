// The report of `fleet links`, which `fleet report` can write again.
#pragma once

#include "host/fleet/link_verdicts.hpp"
#include "host/pipeline/context.hpp"

namespace assay::host {

struct Listener;
void stream(const LinkVerdicts& verdicts, const Listener& listener);

inline constexpr const char* links_stream = "links";

/// From a rate such as "20GB/s". Throws Invalid.
double parse_gbps(const std::string& text);

/// Returns the exit status.
int write_link_reports(const std::vector<ReportRequest>& reports, const LinkRecord& record,
                       const LinkLimits& limits);

}  // namespace assay::host
