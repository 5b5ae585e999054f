#include "processor_sensors.hpp"

#include <algorithm>

namespace assay::sensors {
namespace {

Cpus cpus_of(const Value& facts) {
  if (facts["kind"] != "cpu") throw Unsupported("it is not a processor");
  return usable_cpus();
}

Reading used_bytes(std::string_view meminfo) {
  const Reading all_kib = integer_of(word_after(meminfo, "MemTotal:"));
  const Reading available_kib = integer_of(word_after(meminfo, "MemAvailable:"));
  if (!all_kib || !available_kib) return std::nullopt;
  return positive((*all_kib - *available_kib) * 1024);
}

}  // namespace

ProcessorSensors::ProcessorSensors(const Value& facts) : cpus_(cpus_of(facts)) {
  for (const std::string& controller :
       paths_in(system_path("/sys/devices/system/edac/mc"), "mc*")) {
    corrected_.emplace_back(controller + "/ce_count");
    uncorrected_.emplace_back(controller + "/ue_count");
  }
  every(240ms, [this](Readings& readings) { contention_.read(now_, our_processes_, readings); });
  every(40ms, [this](Readings& readings) {
    readings.set("core_clock_mhz", clocks_.current_mhz(contention_.busiest()));
    readings.set("max_core_clock_mhz", clocks_.highest_mhz());
  });
  every(240ms, [this](Readings& readings) {
    throttling_.read(readings);
    readings.set("temperature_c", hottest_c(thermometers_));
    readings.set("memory_used_bytes", used_bytes(memory_.bytes()));
    set_counter(readings, "ecc_corrected", total(corrected_));
  });
  every(990ms, [this](Readings& readings) {  // A fan is read through firmware or a slow bus.
    Reading rpm;
    for (SystemFile& fan : fans_) rpm = std::max(rpm, fan.number());
    if (rpm >= 0) readings.set("fan_rpm", rpm);
    readings.warnings = governors_.warnings();
  });
}

void ProcessorSensors::read_counters(Readings& readings) {
  energy_.read(now_, readings);
  set_counter(readings, "ecc_uncorrected", total(uncorrected_));
}

}  // namespace assay::sensors
