// A fixed piece of work whose time shows how fast the host's processor is at the moment.
#pragma once

#include <optional>

#include "host/abi/device.hpp"

namespace assay::host {

/// On the device's threads. Nothing for a device that is not the host's processor. It takes about
/// 1 ms, so a time from the last 50 ms is given again.
std::optional<double> time_reference_kernel(const OpenDevice& device);

}  // namespace assay::host
