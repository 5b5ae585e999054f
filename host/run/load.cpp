#include "host/run/load.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "host/run/interrupt.hpp"

namespace assay::host {

Load::Load(WorkerPool& pool, const std::vector<Candidates>& devices, double max_temperature_c,
           OnFault on_fault)
    : pool_(pool), max_temperature_c_(max_temperature_c), on_fault_(on_fault) {
  pool.dismiss();
  for (const Candidates& candidates : devices) devices_.emplace_back(pool, candidates);
}

Duration Load::run_for(Duration length, double intensity,
                       const std::function<void(Duration)>& tick) {
  using namespace std::chrono_literals;
  std::vector<WatchedDevice> watched;
  for (const DeviceLoad& device : devices_) {
    if (const Value* facts = device.planned().facts)
      watched.push_back({device.planned().about.device_id(), *facts});
  }
  pool_.read_sensors({});  // What they read before belongs to another case.

  auto started = Clock::now();
  auto awake = started;
  Duration suspended{};
  for (Clock::time_point sensed; !has_ended();) {
    if (Clock::now() - sensed >= 200ms) {
      take(pool_.read_sensors(watched));
      sensed = Clock::now();
    }
    advance(intensity, 100ms);
    if (const Duration gap = Clock::now() - std::exchange(awake, Clock::now()); gap > 2s) {
      started += gap;
      suspended += gap;
    }
    if (is_preparing()) started = Clock::now();
    const Duration elapsed = Clock::now() - started;
    if (elapsed >= length || first_interrupt() != 0) stop();
    tick(elapsed);
  }
  take(pool_.read_sensors(watched));
  return suspended;
}

void Load::advance(double intensity, Duration wait, int descriptor) {
  Worker::wait_for_any(pool_.workers(), descriptor, wait);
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
    const auto temperature = reading.temperature_c();
    if (!temperature || *temperature < max_temperature_c_) continue;
    device->abort("its temperature reached " + short_number_text(*temperature) + " C, and " +
                  (on_fault_ == OnFault::stop_all ? "the load's limit" : "a soak's limit") +
                  " is " + number_text(max_temperature_c_) + "; check its cooling");
  }
  for (DeviceLoad& device : devices_) {
    if (device.has_lost_temperature_sensor())
      device.abort(
          "its temperature can no longer be read, so nothing guards it; see `assay doctor`");
  }
}

void Load::stop() {
  for (DeviceLoad& device : devices_) device.stop();
}

size_t Load::count_in(DeviceLoad::Phase phase) const {
  return static_cast<size_t>(std::ranges::count(devices_, phase, &DeviceLoad::phase));
}

const DeviceLoad* Load::fault() const {
  const auto found = std::ranges::find_if(devices_, is_fault, &DeviceLoad::status);
  return found != devices_.end() ? &*found : nullptr;
}

void soak(WorkerPool& pool, const ParallelBatch& batch, const ParallelBatchObserver& ended,
          const WhileWaiting& while_waiting) {
  std::vector<Candidates> devices;
  for (const PlannedCase* each : batch) devices.push_back({each});
  Load load(pool, devices, usual_max_temperature_c, Load::OnFault::go_on);
  std::vector<bool> is_told(batch.size());
  const auto tell = [&](bool faults_only) {
    auto device = load.devices().begin();
    for (size_t place = 0; place < batch.size(); ++place, ++device) {
      if (is_told[place] || (faults_only && !is_fault(device->status()))) continue;
      is_told[place] = true;
      Round round = device->round();
      pool.sensors().note_failure(batch[place]->about.device_id(), round);
      ended(place, std::move(round));
    }
  };
  load.run_for(batch.front()->settings->soak.value_or(Duration{}), 1, [&](Duration) {
    tell(/*faults_only=*/true);
    while_waiting();
  });
  // One that was cut short must not pass for a whole one.
  tell(/*faults_only=*/first_interrupt() != 0);
  check_interrupt();
}

}  // namespace assay::host
