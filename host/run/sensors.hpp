// The supervisor's side of the worker that reads sensors.
#pragma once

#include "host/registry/registry.hpp"
#include "host/run/worker.hpp"
#include "host/worker/requests.hpp"

namespace assay::host {

class Sensors {
 public:
  /// It starts no worker until it is asked, and none if no plugin has sensors.
  Sensors(const std::vector<SensorsOffer>& offers, Duration interval);

  /// The readings since the last call; from now on they are of `devices`. `workers` are the ids of
  /// those that measure. If a sensor crashes or hangs, it warns once and has no more readings.
  std::vector<Reading> read(std::vector<WatchedDevice> devices, const std::vector<int>& workers);

  /// After that, warns in a round that lacks readings; or fails it, if the device's errors were
  /// being counted, as a card that is failing is what most often makes its driver hang.
  void note_failure(const std::string& device, Round& round) const;

 private:
  std::optional<std::string> failure_;
  Words guarded_;  ///< The devices whose errors have been counted.
  ReadSensors request_;
  std::optional<Worker> worker_;
};

}  // namespace assay::host
