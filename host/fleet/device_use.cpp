#include "host/fleet/device_use.hpp"

#include <algorithm>
#include <thread>

#include "host/abi/facts.hpp"
#include "host/run/sensors.hpp"

namespace assay::host {
namespace {

/// A desktop or a monitor keeps a card open, but leaves it almost idle and empty.
bool may_be_in_use(const Reading& reading, const Value& facts) {
  constexpr double least_share = 0.1;
  const auto memory = static_cast<double>(Facts(facts).memory_bytes().value_or(UINT64_MAX));
  return reading.number("other_processes") &&
         (reading.number("utilisation") > least_share ||
          reading.number("memory_used_bytes") > least_share * memory);
}

}  // namespace

std::vector<WatchedDevice> devices_to_check(const PlannedRun& planned) {
  std::vector<WatchedDevice> devices;
  for (const PlannedCase* each : cases_in(planned.plan)) {
    const std::string id = each->about.device_id();
    if (each->facts != nullptr && std::ranges::count(devices, id, &WatchedDevice::id) == 0)
      devices.push_back({id, *each->facts});
  }
  return devices;
}

std::optional<std::string> find_other_work(const std::vector<SensorsOffer>& offers,
                                           const std::vector<WatchedDevice>& devices) {
  Sensors sensors(offers, std::chrono::milliseconds(100));
  const auto read_suspects = [&] {
    std::vector<Reading> readings = sensors.read(devices, {});
    std::erase_if(readings, [&](const Reading& each) {
      return !may_be_in_use(each,
                            std::ranges::find(devices, each.device, &WatchedDevice::id)->facts);
    });
    return readings;
  };
  if (read_suspects().empty()) return std::nullopt;
  // A process counts only once the driver has listed it twice. And the utilisation is a mean over
  // up to a second, so the first readings still show assay's own work.
  std::this_thread::sleep_for(std::chrono::milliseconds(1500));
  sensors.read(devices, {});
  std::this_thread::sleep_for(std::chrono::milliseconds(700));
  for (const Reading& reading : read_suspects()) {
    if (reading.number("other_processes") > 0) return "another program is using " + reading.device;
  }
  return std::nullopt;
}

}  // namespace assay::host
