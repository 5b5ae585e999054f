// The evidence as a page of plain text. Pure.
#pragma once

#include "host/explain/evidence.hpp"

namespace assay::host {

/// A section with no evidence is left out. Files within `folder` are named from there.
std::string explanation_page(const CaseEvidence& evidence, const std::string& folder);

}  // namespace assay::host
