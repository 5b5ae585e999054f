// Keeping two runs on one machine from measuring on one device at once.
#pragma once

#include "host/plan/plan.hpp"
#include "host/system/descriptor.hpp"

namespace assay::host {

/// A lock is a socket's name in the abstract namespace: it holds between users, needs no folder
/// that all can write, and ends with its process.
class DeviceLocks {
 public:
  /// Waits, and says so, until it has every device that the plan runs on. Throws Interrupted.
  explicit DeviceLocks(const Plan& plan);

 private:
  std::vector<Descriptor> held_;
};

}  // namespace assay::host
