// Whether other work competes for this machine's CPUs.
#pragma once

namespace assay::host {

/// Whether other threads keep half of the CPUs busy, or more. It watches for a tenth of a second,
/// and says no if it cannot tell.
bool is_machine_busy();

}  // namespace assay::host
