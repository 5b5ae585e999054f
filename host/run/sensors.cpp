#include "host/run/sensors.hpp"

#include <unistd.h>

#include "host/system/record.hpp"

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
  Value message = to_value(request_);
  message.set("do", "sense");
  try {
    return from_value<std::vector<Reading>>(worker_->ask(message, std::chrono::seconds(10)));
  } catch (const Error& error) {
    failure_ = std::string("no more sensors are read, as ") + error.what();
    log(LogLevel::terse, "warning: " + *failure_);
    request_.sensors.clear();
    worker_.reset();
    return {};
  }
}

}  // namespace assay::host
