// Writing sensors in C++: derive one class from Watch. sensors.h holds the contract.
#pragma once

#include <assay/error.hpp>
#include <assay/plugin.hpp>
#include <assay/schema.hpp>
#include <assay/sensors.h>

namespace assay {

/// The derived class has a constructor `(const Value& facts)`, which throws Unsupported for a
/// device that is not its own.
struct Watch {
  virtual ~Watch() = default;
  virtual Value read(const Value::List& our_processes) = 0;
};

struct SensorsInfo {
  const char* name;
  const char* help;
  std::vector<Field> readings{};
  std::vector<Field> counters{};
};

/// Offers `Derived` as sensors; once for each class.
template <std::derived_from<Watch> Derived>
void add_sensors(Plugin& plugin, SensorsInfo info) {
  const auto watch = [](void*, const assay_value* facts, assay_watch** made,
                        const assay_sink* sink) {
    return guarded(sink,
                   [&] { *made = reinterpret_cast<assay_watch*>(new Derived(copy_of(facts))); });
  };
  const auto read = [](assay_watch* self, const assay_value* ours, const assay_sink* sink) {
    return guarded(
        sink, [&] { give(sink, reinterpret_cast<Derived*>(self)->read(copy_of(ours).list())); });
  };
  const auto release = [](assay_watch* self) { delete reinterpret_cast<Derived*>(self); };
  static const Schema readings(std::move(info.readings));
  static const Schema counters(std::move(info.counters));
  static const assay_sensors table{sizeof table, nullptr, info.name, info.help,     readings.get(),
                                   watch,        read,    release,   counters.get()};
  plugin.add(ASSAY_SENSORS, &table);
}

}  // namespace assay
