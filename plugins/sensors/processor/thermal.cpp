#include "thermal.hpp"

#include <algorithm>

namespace assay::sensors {
namespace {

Words monitors() { return paths_in(system_path("/sys/class/hwmon"), "hwmon*"); }

/// Adds the inputs of a `type`, such as temp1_input for "temp", whose label matches the glob.
void add_inputs(const std::string& monitor, const std::string& type, std::string_view label,
                SystemFiles& inputs) {
  for (const std::string& input : paths_in(monitor, type + "*_input")) {
    const std::string channel = input.substr(0, input.rfind('_'));
    if (matches_glob(label, lower(text_in(channel + "_label")))) inputs.emplace_back(input);
  }
}

/// The labels to try for a driver, the best first. AMD's Tctl may lie up to 27 degrees above Tdie.
Words labels_for(const std::string& driver) {
  if (driver == "coretemp") return {"package id *", "*"};
  if (driver == "k10temp" || driver == "zenpower") return {"tdie", "tctl", "*"};
  if (driver == "cpu_thermal") return {"*"};
  return {};
}

/// One counter of each package, and those of some cores: reading hundreds would cost too much.
SystemFiles counters_of(const Cpus& cpus, const std::string& event) {
  constexpr size_t most_cores = 16;
  SystemFiles counters;
  const auto add = [&](uint32_t cpu, const char* scope) {
    SystemFile file(folder_of_cpu(cpu) + "/thermal_throttle/" + scope + event + "_count");
    if (file.number()) counters.push_back(std::move(file));
  };
  Words packages;
  for (const uint32_t cpu : cpus) {
    const std::string package = text_in(folder_of_cpu(cpu) + "/topology/physical_package_id");
    if (add_once(packages, package)) add(cpu, "package_");
  }
  for (const uint32_t cpu : spread(cpus, most_cores)) add(cpu, "core_");
  return counters;
}

}  // namespace

SystemFiles find_thermometers() {
  SystemFiles found;
  for (const std::string& monitor : monitors()) {
    for (const std::string& label : labels_for(text_in(monitor + "/name"))) {
      SystemFiles inputs;
      add_inputs(monitor, "temp", label, inputs);
      if (!hottest_c(inputs)) continue;
      for (SystemFile& input : inputs) found.push_back(std::move(input));
      break;
    }
  }
  if (!found.empty()) return found;
  for (const std::string& zone : paths_in(system_path("/sys/class/thermal"), "thermal_zone*")) {
    const std::string type = lower(text_in(zone + "/type"));
    if (type == "x86_pkg_temp" || type.starts_with("cpu")) found.emplace_back(zone + "/temp");
  }
  return found;
}

SystemFiles find_fans() {
  SystemFiles found;
  for (const std::string& monitor : monitors()) {
    add_inputs(monitor, "fan", "*cpu*", found);
    add_inputs(monitor, "fan", "processor*", found);
  }
  return found;
}

Reading hottest_c(SystemFiles& thermometers) {
  Reading hottest;
  for (SystemFile& each : thermometers) hottest = std::max(hottest, each.temperature_c());
  return hottest;
}

ThrottleCounts::ThrottleCounts(const Cpus& cpus) {
  causes_.push_back({"thermal",
                     "the CPU is throttled because it is too hot; improve its cooling, or cap its "
                     "clock with `sudo cpupower frequency-set --max`",
                     counters_of(cpus, "throttle")});
  causes_.push_back({"power",
                     "the CPU is throttled by its power limit; raise the limit, or cap its clock "
                     "with `sudo cpupower frequency-set --max`",
                     counters_of(cpus, "power_limit")});
}

void ThrottleCounts::read(Readings& readings) {
  for (Cause& cause : causes_) {
    const Reading count = total(cause.counters);
    if (!count) continue;
    readings.set_throttle(cause.last && count > cause.last, cause.word, cause.warning);
    cause.last = count;
  }
}

}  // namespace assay::sensors
