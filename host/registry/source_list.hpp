// The host's side of sources.h.
#pragma once

#include <functional>

#include <assay/sources.h>

#include "common/words.hpp"

namespace assay::host {

/// The real paths of the files that a definer adds during `define`.
Words sources_added_by(const std::function<void()>& define);

/// Null outside `sources_added_by`.
const assay_sources* sources_service();

}  // namespace assay::host
