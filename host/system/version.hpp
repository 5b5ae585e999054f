#pragma once

namespace assay::host {

inline constexpr const char* version = ASSAY_VERSION;

}  // namespace assay::host
