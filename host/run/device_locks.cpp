#include "host/run/device_locks.hpp"

#include <map>
#include <set>
#include <thread>

#include "common/hash.hpp"
#include "host/abi/facts.hpp"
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
  if (Facts(facts).is_cpu()) return {"the processor"};
  Words names = possible_addresses(facts);
  if (const auto uuid = Facts(facts).uuid()) names.push_back(*uuid);
  return names.empty() ? Words{device} : names;
}

}  // namespace

DeviceLocks::DeviceLocks(const std::vector<const PlannedCase*>& cases) {
  std::set<const Value*> seen;
  const auto want_once = [&](const PlannedCase& each, const Value* facts, const char* prefix) {
    if (each.ranks && each.ranks->cluster.is_remote()) return;  // Its agents take them.
    if (each.verdict || facts == nullptr || !seen.insert(facts).second) return;
    want(prefix + each.about.device_id(), *facts);
  };
  for (const PlannedCase* each : cases) want_once(*each, each->facts, "");
  for (const PlannedCase* each : cases) {
    want_once(*each, each->peer, "the peer of ");
    if (!each->ranks) continue;
    for (const auto& device : each->ranks->devices) want_once(*each, device.facts, "a peer of ");
  }
}

void DeviceLocks::want(const std::string& device, const Value& facts) {
  for (const std::string& name : hardware_names(device, facts)) wanted_.emplace(name, device);
}

std::string lock_name(const std::string& subject) {
  const std::string scope = environment("ASSAY_LOCK_SCOPE").value_or("");
  return "assay-device-" + fnv1a_text(join({scope, subject}, " "));
}

bool DeviceLocks::try_take() {
  for (; !wanted_.empty(); wanted_.erase(wanted_.begin())) {
    const auto& [hardware, device] = *wanted_.begin();
    const std::string lock = lock_name(hardware);
    auto held = try_machine_lock(lock);
    if (!held && obstacle_.empty()) {
      const auto holder = machine_lock_holder(lock);
      obstacle_ = "waiting for " + device + ": another assay" +
                  (holder ? " (process " + std::to_string(*holder) + ")" : "") +
                  " is measuring on it";
    }
    if (!held) return false;
    held_.push_back(std::move(*held));
    obstacle_.clear();
  }
  return true;
}

void wait_until_free(const std::function<std::string()>& attempt) {
  for (std::string said;;) {
    const std::string obstacle = attempt();
    if (obstacle.empty()) return;
    if (std::exchange(said, obstacle) != obstacle) log(LogLevel::terse, said);
    check_interrupt();
    heartbeat(said);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

DeviceLocks wait_for_devices(const std::vector<const PlannedCase*>& cases) {
  DeviceLocks locks(cases);
  wait_until_free([&] { return locks.try_take() ? "" : locks.obstacle(); });
  return locks;
}

}  // namespace assay::host
