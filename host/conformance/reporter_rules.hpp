#pragma once

#include "host/conformance/rules.hpp"
#include "host/registry/offers.hpp"

namespace assay::host {

/// Sends it a small stream of each kind that it takes: as it is today, and as a later version
/// might.
void check_reporter(const ReporterOffer& reporter, RuleResults& results);

}  // namespace assay::host
