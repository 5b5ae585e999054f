// Keeping two runs on one machine from measuring on one device at once.
#pragma once

#include "common/descriptor.hpp"
#include "host/plan/plan.hpp"

namespace assay::host {

class DeviceLocks {
 public:
  /// Waits, and says so, until it has every device that the plan runs on. Throws Interrupted.
  explicit DeviceLocks(const Plan& plan);

 private:
  std::vector<Descriptor> held_;
};

}  // namespace assay::host
