// Reading sensors at a steady pace, in the worker that has no other job.
#pragma once

#include <map>
#include <memory>

#include <assay/sensors.h>

#include "host/worker/requests.hpp"

namespace assay::host {

class Sampler {
 public:
  std::vector<Reading> answer(ReadSensors request);

  /// Reads the sensors as they fall due, until `descriptor` has something to be read.
  void sample_until_readable(int descriptor);

 private:
  struct Watch {
    const assay_sensors* sensors;
    std::shared_ptr<assay_watch> handle;
    FieldSpecs gauges;
    FieldSpecs counters;
  };

  void watch(const WatchedDevice& device);
  void sample();
  /// Returns whether the value is valid. Where two plugins give the same name, the first counts.
  static bool add(Reading& reading, const Watch& watch, const std::string& name,
                  const Value& value);

  ReadSensors request_;
  std::map<std::string, std::vector<Watch>>
      watches_;  ///< Of every device that it was ever asked for.
  std::vector<Reading> readings_;
  Clock::time_point sampled_{};
};

}  // namespace assay::host
