// What a watch gives, as sensors.h describes it.
#pragma once

#include <assay/sensors.hpp>

#include "pace.hpp"
#include "system_file.hpp"

namespace assay::sensing {

using ProcessIds = std::vector<int64_t>;

struct Readings {
  Value numbers = Value::Map{};
  std::optional<Words> throttle;  ///< Empty if it is known not to be throttled.
  Words warnings;

  void set(std::string_view name, Reading reading) {
    if (reading) numbers.set(name, *reading);
  }

  void add(const Readings& more) {
    for (const auto& member : more.numbers.map()) numbers.set(member.first, member.second);
    if (more.throttle) throttle = more.throttle;
    warnings.insert(warnings.end(), more.warnings.begin(), more.warnings.end());
  }
};

/// Readings that stand until their pace lets them be taken again.
class PacedReadings {
 public:
  explicit PacedReadings(Clock::duration period) : pace_(period) {}

  template <class Take>
  const Readings& at(Moment now, const Take& take) {
    pace_.run_if_due(now, [&] { last_ = take(); });
    return last_;
  }

 private:
  Pace pace_;
  Readings last_;
};

/// A counter that never falls, from one that an administrator or a driver may reset.
class Rising {
 public:
  Reading operator()(Reading count) {
    if (!(count >= 0)) return std::nullopt;
    if (*count < last_) lost_ += last_;
    last_ = *count;
    return lost_ + last_;
  }

 private:
  double last_ = 0;
  double lost_ = 0;
};

/// A watch that is told the time, so that tests need not wait.
struct TimedWatch : Watch {
  virtual Readings read_at(Moment now, const ProcessIds& ours) = 0;

  Value read(const Value::List& our_processes) final {
    ProcessIds ours;
    for (const Value& id : our_processes) ours.push_back(id.integer());
    Readings readings = read_at(Clock::now(), ours);
    Value all = std::move(readings.numbers);
    if (readings.throttle) all.set("throttle", Value::list_of(*readings.throttle));
    if (!readings.warnings.empty()) all.set("warnings", Value::list_of(readings.warnings));
    return all;
  }
};

}  // namespace assay::sensing
