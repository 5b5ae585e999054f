// Whether another program is at work on a device, as its sensors tell.
#pragma once

#include "host/pipeline/planned_run.hpp"
#include "host/worker/requests.hpp"

namespace assay::host {

/// Those that the run will measure.
std::vector<WatchedDevice> devices_to_check(const PlannedRun& planned);

/// In words, if there is such work now. Call it while no worker runs. It may take 2 s.
std::optional<std::string> find_other_work(const std::vector<SensorsOffer>& offers,
                                           const std::vector<WatchedDevice>& devices);

}  // namespace assay::host
