// Sensors whose readings are refreshed in groups, each at its own rate. sensors.h lists the
// readings.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include <assay/sensors.hpp>

#include "rate_limiter.hpp"
#include "sysfs/system_file.hpp"

namespace assay::sensors {

using namespace sysfs;

using ProcessIds = std::vector<int64_t>;

struct Readings {
  Value numbers = Value::Map{};
  std::optional<Words> throttle;  ///< Empty if it is known not to be throttled.
  Words warnings;

  void set(std::string_view name, Reading reading);
  /// Records that a cause of throttling was checked. `warning` may be null.
  void set_throttle(bool is_active, const char* cause, const char* warning);
};

class PolledSensors : public Watch {
 public:
  Value read(const Value::List& our_processes) final;
  /// It is told the time, so that tests need not wait.
  Readings read_at(TimePoint now, const ProcessIds& ours);

 protected:
  using Read = std::function<void(Readings& readings)>;

  /// Adds a group, whose readings stand until it is due again. Groups are read in this order.
  void every(Clock::duration period, Read read) {
    groups_.push_back({RateLimiter(period), std::move(read)});
  }
  /// What is read at every call, before the groups.
  virtual void read_counters(Readings& readings) = 0;

  /// Sets a count that never falls, from one that an administrator or a driver may reset.
  void set_counter(Readings& readings, const std::string& name, Reading count);

  // Those of the present call.
  TimePoint now_;
  ProcessIds our_processes_;

 private:
  struct Group {
    RateLimiter limiter;
    Read read;
    Readings last{};
  };
  struct Counter {
    double last = 0;
    double before_resets = 0;
  };

  std::vector<Group> groups_;
  std::map<std::string, Counter> counters_;
};

}  // namespace assay::sensors
