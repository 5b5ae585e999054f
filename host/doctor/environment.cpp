#include "host/doctor/environment.hpp"

#include <thread>

#include "common/text.hpp"
#include "host/plan/targets.hpp"
#include "host/results/case.hpp"
#include "host/run/sensors.hpp"
#include "host/system/files.hpp"
#include "host/system/standard_paths.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;

void examine_readings(const WatchedDevice& device, const std::vector<Reading>& readings,
                      Findings& findings) {
  Words names;
  Words warnings;
  Value errors;
  for (const Reading& reading : readings) {
    if (reading.device != device.id) continue;
    for (const auto& [name, value] : reading.values.map()) add_once(names, name);
    for (const std::string& warning : reading.warnings) add_once(warnings, warning);
    for (const auto& [name, unit] : reading.units.map()) {
      if (unit == "errors" && reading.number(name) > 0) errors.set(name, reading.values[name]);
    }
    if (reading.has_ecc_errors())
      add_once(warnings, "its memory has had uncorrectable ECC errors; have it tested");
  }
  if (names.empty()) {
    findings.push_back({Severity::note, "sensors " + device.id,
                        "it has none, so throttling would go unseen",
                        "install a plugin that has its sensors"});
  } else {
    findings.push_back({Severity::ok, "sensors " + device.id, join(names)});
  }
  for (const auto& [name, count] : errors.map()) {
    findings.push_back({name.ends_with("_uncorrected") ? Severity::warning : Severity::note,
                        "device " + device.id, "its " + name + " is " + number_text(count.real()),
                        "see in `assay top` whether it rises under load"});
  }
  for (const std::string& warning : warnings)
    findings.push_back(
        Finding::of(Severity::warning, "device " + device.id, warning, "end its cause"));
}

void add_sensors(Discovery& discovery, Findings& findings) {
  std::vector<WatchedDevice> devices;
  for (const BackendOffer& backend : discovery.registry().backends) {
    const Value::List& listed = discovery.devices_of(backend).devices;
    for (size_t index = 0; index < listed.size(); ++index) {
      const auto is_twin = [&](const WatchedDevice& each) {
        return is_one_device(each.facts, listed[index]);
      };
      if (std::ranges::none_of(devices, is_twin))
        devices.push_back({device_name(backend.name, index), listed[index]});
    }
  }
  discovery.rest();
  Sensors sensors(discovery.registry().sensors, 100ms);
  sensors.read(devices, {});
  std::this_thread::sleep_for(1500ms);
  const std::vector<Reading> readings = sensors.read(devices, {});

  for (const WatchedDevice& device : devices) examine_readings(device, readings, findings);
}

Finding examine_clock() {
  const std::string reading = "a reading takes " + time_text(to_ns(clock_resolution()));
  if (clock_resolution() < 500ns) return {Severity::ok, "clock", reading};
  return {
      Severity::warning, "clock", reading + ", so short operations need large batches",
      "choose a faster one in /sys/devices/system/clocksource/clocksource0/current_clocksource"};
}

Finding examine_cache() {
  const auto folder = user_cache_folder();
  try {
    if (!folder) throw Failed("there is no home folder");
    make_folder(*folder, /*is_private=*/true);
    const AtomicFile trial(*folder + "/trial", /*is_private=*/true);
    return {Severity::ok, "cache", *folder};
  } catch (const Failed& failure) {
    return {Severity::note, "cache",
            std::string(failure.what()) +
                ", so each run compiles its kernels and measures its ceilings again",
            "set XDG_CACHE_HOME to a folder that you can write"};
  }
}

}  // namespace

Findings examine_environment(Discovery& discovery) {
  Findings findings;
  add_sensors(discovery, findings);
  findings.push_back(examine_clock());
  findings.push_back(examine_cache());
  for (const Catalogue::Known& variable : discovery.catalogue().spoiling_variables) {
    if (environment(variable.name.c_str()).value_or("0") == "0") continue;
    findings.push_back({Severity::warning, "environment",
                        variable.name + " is set, and " + variable.hint, "unset it"});
  }
#ifndef NDEBUG
  findings.push_back({Severity::warning, "assay",
                      "this is a debug build, whose own kernels are slow",
                      "build with the preset release"});
#endif
  return findings;
}

}  // namespace assay::host
