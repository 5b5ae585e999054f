// Keeping two runs on one machine from measuring on one device at once.
#pragma once

#include <functional>
#include <map>

#include "common/descriptor.hpp"
#include "host/plan/plan.hpp"

namespace assay::host {

class DeviceLocks {
 public:
  /// For every device that the cases run on. It holds none yet.
  explicit DeviceLocks(const std::vector<const PlannedCase*>& cases);
  DeviceLocks() = default;

  /// Before any is taken. `device` is its name in messages.
  void want(const std::string& device, const Value& facts);

  /// Takes as many as it can without waiting, and returns whether it has them all.
  bool try_take();
  /// After it has failed: which device it waits for, and who has that.
  const std::string& obstacle() const { return obstacle_; }

 private:
  /// Devices by their hardware's name. All take them in this order, so no two wait for each other.
  std::map<std::string, std::string> wanted_;
  std::vector<Descriptor> held_;
  std::string obstacle_;
};

/// Of the machine's lock on `subject`, for the runs that share this ASSAY_LOCK_SCOPE.
std::string lock_name(const std::string& subject);

/// Repeats `attempt`, and says why, until that returns no obstacle. Throws Interrupted.
void wait_until_free(const std::function<std::string()>& attempt);

/// Waits, and says so, until it has them all. Throws Interrupted.
[[nodiscard]] DeviceLocks wait_for_devices(const std::vector<const PlannedCase*>& cases);

}  // namespace assay::host
