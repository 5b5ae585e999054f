// The host's side of runtime.h's service.
#pragma once

#include <assay/runtime.h>

#include "host/registry/offers.hpp"

namespace assay::host {

const assay_runtimes* runtimes_service();

/// What a plugin has required for the table with this `data`.
Runtime runtime_required_by(const void* data);

}  // namespace assay::host
