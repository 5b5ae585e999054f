#pragma once

#include "host/doctor/finding.hpp"
#include "host/run/discovery.hpp"

namespace assay::host {

/// What on this machine would spoil a measurement. It watches the sensors for a second and a half.
Findings examine_environment(Discovery& discovery);

}  // namespace assay::host
