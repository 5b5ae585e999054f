#include "host/run/device_locks.hpp"

#include <map>
#include <set>
#include <thread>

#include "host/plan/targets.hpp"
#include "host/run/heartbeat.hpp"
#include "host/run/interrupt.hpp"
#include "host/system/files.hpp"
#include "host/system/log.hpp"
#include "host/system/platform.hpp"

namespace assay::host {
namespace {

/// Another backend may know the same card by only one of its names.
Words hardware_names(const std::string& device, const Value& facts) {
  if (facts["kind"] == "cpu") return {"the processor"};
  Words names = possible_addresses(facts);
  if (facts["uuid"].is_text()) names.push_back(facts["uuid"].text());
  return names.empty() ? Words{device} : names;
}

Descriptor wait_for(const std::string& hardware, const std::string& device) {
  const std::string scope = environment("ASSAY_LOCK_SCOPE").value_or("");
  const std::string lock = "assay-device-" + hash_of(scope + " " + hardware);
  for (std::string notice;;) {
    if (auto held = try_machine_lock(lock)) return std::move(*held);
    if (notice.empty()) {
      const auto holder = machine_lock_holder(lock);
      notice = "waiting for " + device + ": another assay" +
               (holder ? " (process " + std::to_string(*holder) + ")" : "") + " is measuring on it";
      log(LogLevel::terse, notice);
    }
    check_interrupt();
    heartbeat(notice);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace

DeviceLocks::DeviceLocks(const Plan& plan) {
  // Every run takes them in this one order, so no two wait for each other.
  std::map<std::string, std::string> devices;
  std::set<const Value*> seen;
  const auto want = [&](const std::string& device, const Value* facts) {
    if (facts == nullptr || !seen.insert(facts).second) return;
    for (const std::string& name : hardware_names(device, *facts)) devices.emplace(name, device);
  };
  for (const CaseGroup& group : plan) {
    for (const PlannedCase& each : group) {
      if (!each.verdict) want(each.about.device_id(), each.facts);
    }
    for (const PlannedCase& each : group) {
      if (!each.verdict) want("the peer of " + each.about.device_id(), each.peer);
    }
  }
  for (const auto& [hardware, device] : devices) held_.push_back(wait_for(hardware, device));
}

}  // namespace assay::host
