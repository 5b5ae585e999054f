#include "watch.hpp"

#include "sensing/hwmon.hpp"

namespace assay::sensing {
namespace {

/// From a list such as "0-3,8". Empty if it is none.
Cpus cpus_in(std::string_view list) {
  constexpr double most_cpus = 8192;
  Cpus cpus;
  for (const std::string& range : split(list, ',')) {
    const Words ends = split(range, '-');
    const Reading first = ends.empty() ? std::nullopt : integer_of(ends.front());
    const Reading last = ends.empty() ? std::nullopt : integer_of(ends.back());
    if (!first || !last || *last >= most_cpus || (!cpus.empty() && *first <= cpus.back()))
      return {};
    for (auto cpu = static_cast<uint32_t>(*first); cpu <= *last; ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

/// Those that exist and that this process may use, in rising order.
Cpus usable_cpus(const Value& facts) {
  if (facts["kind"] != "cpu") throw Unsupported("it is not a processor");
  Cpus cpus;
  for (const std::string& name : names_in(system_path("/sys/devices/system/cpu"), "cpu*")) {
    const Cpus named = cpus_in(name.substr(3));
    cpus.insert(cpus.end(), named.begin(), named.end());
  }
  std::sort(cpus.begin(), cpus.end());
  Cpus allowed =
      cpus_in(word_after(text_in(system_path("/proc/self/status")), "Cpus_allowed_list:"));
  if (cpus.empty()) return allowed;
  if (!allowed.empty()) {
    std::erase_if(cpus, [&](uint32_t cpu) {
      return !std::binary_search(allowed.begin(), allowed.end(), cpu);
    });
  }
  return cpus;
}

Reading used_bytes(std::string_view meminfo) {
  const Reading all_kib = integer_of(word_after(meminfo, "MemTotal:"));
  const Reading available_kib = integer_of(word_after(meminfo, "MemAvailable:"));
  if (!all_kib || !available_kib) return std::nullopt;
  return positive((*all_kib - *available_kib) * 1024);
}

}  // namespace

ProcessorWatch::ProcessorWatch(const Value& facts) : cpus_(usable_cpus(facts)) {
  for (const std::string& controller :
       paths_in(system_path("/sys/devices/system/edac/mc"), "mc*")) {
    corrected_.emplace_back(controller + "/ce_count");
    uncorrected_.emplace_back(controller + "/ue_count");
  }
}

Readings ProcessorWatch::read_at(Moment now, const ProcessIds& ours) {
  Readings readings = energy_.read(now);
  readings.set("ecc_uncorrected", all_uncorrected_(total(uncorrected_)));
  readings.add(use_.at(now, [&] { return contention_.read(now, ours); }));
  readings.add(clock_.at(now, [&] {
    Readings clock;
    clock.set("core_clock_mhz", clocks_.current_mhz(contention_.busiest()));
    clock.set("max_core_clock_mhz", clocks_.highest_mhz());
    return clock;
  }));
  readings.add(state_.at(now, [&] { return read_state(); }));
  readings.add(slow_state_.at(now, [&] { return read_slow_state(); }));
  return readings;
}

Readings ProcessorWatch::read_state() {
  Readings readings = throttling_.read();
  readings.set("temperature_c", temperature_c(thermometers_));
  readings.set("memory_used_bytes", used_bytes(memory_.bytes()));
  readings.set("ecc_corrected", all_corrected_(total(corrected_)));
  return readings;
}

Readings ProcessorWatch::read_slow_state() {
  Readings readings;
  // A fan is read through firmware or a slow bus.
  if (const Reading rpm = highest(fans_); rpm >= 0) readings.set("fan_rpm", rpm);
  readings.warnings = governors_.warnings();
  return readings;
}

}  // namespace assay::sensing
