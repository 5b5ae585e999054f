// Reading sensors at a steady pace, in the worker that has no other job.
#pragma once

#include <map>
#include <memory>

#include <assay/sensors.h>

#include "host/registry/offers.hpp"
#include "host/results/readings.hpp"

namespace assay::host {

struct WatchedDevice {
  std::string id;
  Value facts;

  static void fields(auto& self, auto&& field) {
    field("id", self.id);
    field("facts", self.facts);
  }
};

/// Answered with the readings since the last one, the last of them fresh. From then on the worker
/// reads these devices and no others.
struct SenseRequest {
  std::vector<TableAddress> sensors;
  std::vector<WatchedDevice> devices;
  Value our_processes;
  Duration interval{};

  static void fields(auto& self, auto&& field) {
    field("sensors", self.sensors);
    field("devices", self.devices);
    field("our_processes", self.our_processes);
    field("interval_ns", self.interval);
  }
};

class Sampler {
 public:
  std::vector<Reading> answer(SenseRequest request);

  /// Reads the sensors as they fall due, until `descriptor` has something to be read.
  void sample_until_readable(int descriptor);

 private:
  struct Watch {
    const assay_sensors* sensors;
    std::shared_ptr<assay_watch> handle;
  };

  void watch(const WatchedDevice& device);
  void sample();

  SenseRequest request_;
  std::map<std::string, std::vector<Watch>>
      watches_;  ///< Of every device that it was ever asked for.
  std::vector<Reading> readings_;
  Clock::time_point sampled_{};
};

}  // namespace assay::host
