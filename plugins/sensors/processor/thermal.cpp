#include "thermal.hpp"

#include <iterator>

#include "sensing/hwmon.hpp"

namespace assay::sensing {
namespace {

Words monitors() { return paths_in(system_path("/sys/class/hwmon"), "hwmon*"); }

void append(SystemFiles& to, SystemFiles more) {
  std::move(more.begin(), more.end(), std::back_inserter(to));
}

/// The labels to try for a driver, the best first. AMD's Tctl may lie up to 27 degrees above Tdie.
Words labels_for(const std::string& driver) {
  if (driver == "coretemp") return {"package id *", "*"};
  if (driver == "k10temp" || driver == "zenpower") return {"tdie", "tctl", "*"};
  if (driver == "cpu_thermal") return {"*"};
  return {};
}

/// One counter of each package, and those of some cores: reading hundreds would be dear.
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
      SystemFiles inputs = inputs_labelled(monitor, "temp", label);
      if (!temperature_c(inputs)) continue;
      append(found, std::move(inputs));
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
    append(found, inputs_labelled(monitor, "fan", "*cpu*"));
    append(found, inputs_labelled(monitor, "fan", "processor*"));
  }
  return found;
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

Readings ThrottleCounts::read() {
  Readings readings;
  for (Cause& cause : causes_) {
    const Reading count = total(cause.counters);
    if (!count) continue;
    if (!readings.throttle) readings.throttle.emplace();
    if (cause.last && count > cause.last) {
      readings.throttle->emplace_back(cause.word);
      readings.warnings.emplace_back(cause.warning);
    }
    cause.last = count;
  }
  return readings;
}

}  // namespace assay::sensing
