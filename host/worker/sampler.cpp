#include "host/worker/sampler.hpp"

#include <algorithm>
#include <cmath>

#include <poll.h>

#include <assay/error.hpp>

#include "host/abi/schema.hpp"
#include "host/registry/loader.hpp"

namespace assay::host {

using namespace std::chrono_literals;

bool Sampler::add(Reading& reading, const Watch& watch, const std::string& name,
                  const Value& value) {
  if (name == "throttle" || name == "warnings") {
    if (value.type() != ASSAY_VALUE_LIST || !std::ranges::all_of(value.list(), &Value::is_text))
      return false;
    Words& words = name == "throttle" ? reading.throttle : reading.warnings;
    if (words.empty()) words = from_value<Words>(value);
    return true;
  }
  if (!value.is_number() || !std::isfinite(value.real()) || is_reserved_reading(name)) return false;
  if (reading.values.has(name)) return true;
  reading.values.set(name, value);
  if (contains(standard_readings(), name)) return true;
  const FieldSpec* field = find_named(watch.counters, name);
  if (field != nullptr) reading.counters.push_back(name);
  if (field == nullptr) field = find_named(watch.gauges, name);
  reading.units.set(name, field != nullptr ? field->unit : "");
  return true;
}

std::vector<Reading> Sampler::answer(ReadSensors request) {
  const auto same_id = [](const WatchedDevice& one, const WatchedDevice& other) {
    return one.id == other.id;
  };
  const bool is_news = !std::ranges::equal(request.devices, request_.devices, same_id);
  request_ = std::move(request);
  for (const WatchedDevice& device : request_.devices) {
    if (!watches_.contains(device.id)) watch(device);
  }
  if (is_news || Clock::now() - sampled_ > request_.interval / 2) sample();
  return std::exchange(readings_, {});
}

void Sampler::watch(const WatchedDevice& device) {
  std::vector<Watch>& watches = watches_[device.id];
  for (const TableAddress& address : request_.sensors) {
    const assay_sensors& sensors = table_at(&LoadedPlugin::sensors, address);
    try {
      assay_watch* handle = nullptr;
      call(sensors.watch, sensors.data, ValueView(device.facts).get(), &handle);
      watches.push_back({&sensors,
                         {handle, sensors.release},
                         copy_schema(sensors.readings),
                         copy_schema(sensors.counters)});
      for (const FieldSpec& gauge : watches.back().gauges) {
        if (!is_reserved_reading(gauge.name)) continue;
        log(LogLevel::terse, "warning: the reading " + gauge.name + " of the sensors " +
                                 sensors.name + " is left out, as its name is reserved");
      }
    } catch (const Error& error) {
      const bool is_expected = status_for(error.status()) == Status::skipped;
      if (error.status() == ASSAY_UNSUPPORTED) continue;
      log(is_expected ? LogLevel::verbose : LogLevel::terse,
          "warning: " + device.id + " has no sensors from " + sensors.name + ": " + error.what());
    }
  }
}

void Sampler::sample() {
  sampled_ = Clock::now();
  const ValueView ours(request_.our_processes);
  for (const WatchedDevice& device : request_.devices) {
    Reading reading{device.id, Clock::now().time_since_epoch()};
    bool has_any = false;
    for (const Watch& watch : watches_[device.id]) {
      Reply reply;
      const assay_status status = watch.sensors->read(watch.handle.get(), ours.get(), reply.sink());
      const Value values = reply.take();
      if (status != ASSAY_OK || values.type() != ASSAY_VALUE_MAP)
        continue;  // What is not known is absent.
      for (const auto& [name, value] : values.map())
        has_any = add(reading, watch, name, value) || has_any;
    }
    if (has_any) readings_.push_back(std::move(reading));
  }
}

void Sampler::sample_until_readable(int descriptor) {
  constexpr int64_t at_full_pace = 2000;
  while (!request_.devices.empty()) {
    // During a very long round it slows down, as nobody collects the readings.
    const Duration interval =
        request_.interval * (1 + static_cast<int64_t>(readings_.size()) / at_full_pace);
    const auto wait =
        std::chrono::ceil<std::chrono::milliseconds>(sampled_ + interval - Clock::now());
    pollfd watched{descriptor, POLLIN, 0};
    if (poll(&watched, 1, static_cast<int>(std::max(wait, 0ms).count())) != 0) return;
    sample();
  }
}

}  // namespace assay::host
