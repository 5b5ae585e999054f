#pragma once

#include "host/results/result.hpp"

namespace assay::host {

/// For a measured result whose solution states its tile: how evenly the tiles fill the problem, the
/// device's units and their waves. What rests on a fact that the device lacks is left out.
void add_granularities(Result& result, const Facts& facts);

}  // namespace assay::host
