#pragma once

#include "run.hpp"

namespace assay::reporting {

/// A line for each element of the run's `shares`.
Words share_lines(const Run& run);

}  // namespace assay::reporting
