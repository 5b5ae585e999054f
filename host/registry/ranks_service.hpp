// The service of ranks.h.
#pragma once

#include <assay/ranks.h>

namespace assay::host {

const assay_ranks* ranks_service();

/// Calls what `set_progress` was given. It returns at once if that was nothing.
void make_progress_until_readable(int descriptor);

/// Whether the solution with this `data` has asked for it.
bool is_launcher_required_by(const void* data);

}  // namespace assay::host
