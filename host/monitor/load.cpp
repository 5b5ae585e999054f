#include "host/monitor/load.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace assay::host {

Load::Load(const std::vector<Candidates>& devices, double max_temperature_c, OnFault on_fault)
    : devices_(devices.begin(), devices.end()),
      max_temperature_c_(max_temperature_c),
      on_fault_(on_fault) {}

void Load::advance(double intensity, Duration wait, int descriptor) {
  Worker::wait_for_any(workers(), descriptor, wait);
  for (DeviceLoad& device : devices_) device.advance(intensity);
  if (on_fault_ == OnFault::stop_all && fault() != nullptr) stop();
}

void Load::take(const std::vector<Reading>& readings) {
  for (const Reading& reading : readings) {
    const auto device = std::ranges::find(devices_, reading.device, [](const DeviceLoad& each) {
      return each.planned().about.device_id();
    });
    if (device == devices_.end()) continue;
    device->take(reading);
    if (device->phase() == DeviceLoad::Phase::ended) continue;
    const Value& temperature = reading.values["temperature_c"];
    if (temperature.is_null() || temperature.real() < max_temperature_c_) continue;
    device->abort("its temperature reached " + short_number_text(temperature.real()) + " C, and " +
                  (on_fault_ == OnFault::stop_all ? "--max-temperature" : "a soak's limit") +
                  " is " + number_text(max_temperature_c_) + "; check its cooling");
  }
  for (DeviceLoad& device : devices_) {
    if (device.has_lost_its_thermometer())
      device.abort(
          "its temperature can no longer be read, so nothing guards it; see `assay doctor`");
  }
}

void Load::stop() {
  for (DeviceLoad& device : devices_) device.stop();
}

std::vector<Worker*> Load::workers() {
  std::vector<Worker*> all;
  for (DeviceLoad& device : devices_) {
    if (device.worker() != nullptr) all.push_back(device.worker());
  }
  return all;
}

std::vector<int> Load::worker_ids() {
  std::vector<int> ids;
  for (const Worker* worker : workers()) ids.push_back(worker->process_id());
  return ids;
}

bool Load::any_in(DeviceLoad::Phase phase) const {
  return std::ranges::count(devices_, phase, &DeviceLoad::phase) > 0;
}

bool Load::has_ended() const {
  return std::ranges::all_of(
      devices_, [](const DeviceLoad& each) { return each.phase() == DeviceLoad::Phase::ended; });
}

const DeviceLoad* Load::fault() const {
  const auto found = std::ranges::find_if(devices_, is_fault, &DeviceLoad::status);
  return found != devices_.end() ? &*found : nullptr;
}

}  // namespace assay::host
