#include "polled_sensors.hpp"

namespace assay::sensors {

void Readings::set(std::string_view name, Reading reading) {
  if (reading) numbers.set(name, *reading);
}

void Readings::set_throttle(bool is_active, const char* cause, const char* warning) {
  if (!throttle) throttle.emplace();
  if (!is_active) return;
  throttle->emplace_back(cause);
  if (warning != nullptr) add_once(warnings, warning);
}

void PolledSensors::set_counter(Readings& readings, const std::string& name, Reading count) {
  if (!count || *count < 0) return;
  Counter& counter = counters_[name];
  if (*count < counter.last) counter.before_resets += counter.last;
  counter.last = *count;
  readings.set(name, counter.before_resets + counter.last);
}

Readings PolledSensors::read_at(TimePoint now, const ProcessIds& ours) {
  now_ = now;
  our_processes_ = ours;
  Readings all;
  read_counters(all);
  for (Group& group : groups_) {
    Readings& last = group.last;
    group.limiter.run_if_due(now, [&] { group.read(last = {}); });
    for (const auto& [name, number] : last.numbers.map()) all.numbers.set(name, number);
    if (last.throttle) all.throttle = last.throttle;
    all.warnings.insert(all.warnings.end(), last.warnings.begin(), last.warnings.end());
  }
  return all;
}

Value PolledSensors::read(const Value::List& our_processes) {
  ProcessIds ours;
  for (const Value& id : our_processes) ours.push_back(id.integer());
  Readings readings = read_at(Clock::now(), ours);
  Value all = std::move(readings.numbers);
  if (readings.throttle) all.set("throttle", Value::list_of(*readings.throttle));
  if (!readings.warnings.empty()) all.set("warnings", Value::list_of(readings.warnings));
  return all;
}

}  // namespace assay::sensors
