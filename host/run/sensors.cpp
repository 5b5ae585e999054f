#include "host/run/sensors.hpp"

#include <unistd.h>

namespace assay::host {

Sensors::Sensors(const std::vector<SensorsOffer>& offers, Duration interval) {
  for (const SensorsOffer& offer : offers) request_.sensors.push_back(offer.table);
  request_.interval = interval;
}

std::vector<Reading> Sensors::read(std::vector<WatchedDevice> devices,
                                   const std::vector<int>& workers) {
  if (request_.sensors.empty()) return {};
  if (!worker_) worker_.emplace();
  Value::List ours{getpid(), worker_->process_id()};
  ours.insert(ours.end(), workers.begin(), workers.end());
  request_.our_processes = std::move(ours);
  request_.devices = std::move(devices);
  try {
    auto readings = worker_->ask(request_, std::chrono::seconds(10));
    for (const Reading& each : readings) {
      if (each.counts_fatal_errors()) add_once(guarded_, each.device);
    }
    return readings;
  } catch (const Error& error) {
    failure_ = std::string("no more sensors are read, as ") + error.what();
    log(LogLevel::terse, "warning: " + *failure_);
    request_.sensors.clear();
    worker_.reset();
    return {};
  }
}

void Sensors::note_failure(const std::string& device, Round& round) const {
  if (!failure_ || !round.timed) return;
  if (!contains(guarded_, device)) return round.warnings.push_back(*failure_);
  fail(round, "the device's errors would not be seen: " + *failure_);
}

}  // namespace assay::host
