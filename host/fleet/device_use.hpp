// Whether another program is at work on a device, as its sensors tell.
#pragma once

#include "host/pipeline/planned_run.hpp"
#include "host/worker/requests.hpp"

namespace assay::host {

class DeviceUse {
 public:
  /// Of the devices that the run will measure.
  explicit DeviceUse(const PlannedRun& planned);

  /// In words, if there is such work now. Call it while no worker runs. It may take 2 s.
  std::optional<std::string> find_other_work() const;

 private:
  std::vector<SensorsOffer> offers_;
  std::vector<WatchedDevice> devices_;
};

}  // namespace assay::host
