#include "amdgpu_sensors.hpp"

#include <algorithm>

#include "kfd.hpp"
#include "polling/gpu_errors.hpp"
#include "throttle.hpp"

namespace assay::sensors {
namespace {

constexpr double million = 1e6;

std::string folder_of_device(const Value& facts) {
  if (!facts.has("pci")) throw Unsupported("it states no PCI address");
  std::string folder = system_path("/sys/bus/pci/devices/" + facts["pci"].text());
  if (!contains(split(text_in(folder + "/uevent"), '\n'), "DRIVER=amdgpu")) {
    throw Unsupported("amdgpu does not drive it");
  }
  return folder;
}

std::string hwmon_of(const std::string& device) {
  const Words monitors = paths_in(device + "/hwmon", "hwmon*");
  return monitors.empty() ? "" : monitors.front();
}

struct Levels {
  Reading current_mhz;
  Reading highest_mhz;
};

/// Lines such as "1: 1800Mhz *", where the star marks the present one.
Levels levels_in(SystemFile& file) {
  Levels levels;
  for (const std::string& line : split(lower(file.bytes()), '\n')) {
    std::string_view rest = line;
    take_word(rest);
    const std::string_view clock = take_word(rest);
    if (!clock.ends_with("mhz")) continue;
    const Reading mhz = positive(integer_of(clock.substr(0, clock.size() - 3)));
    levels.highest_mhz = std::max(levels.highest_mhz, mhz);
    if (take_word(rest) == "*") levels.current_mhz = mhz;
  }
  return levels;
}

Reading clock_mhz(SystemFile& hertz, SystemFile& levels) {
  const Reading measured = positive(hertz.number(million));
  return measured ? measured : levels_in(levels).current_mhz;
}

/// Nothing unless it lies from 0 to `most`.
Reading within(Reading reading, double most) {
  return reading >= 0 && reading <= most ? reading : std::nullopt;
}

/// Each line, such as "0x00000001 : 0x00001000 : R", is a page that is reserved, pending, or failed
/// to be reserved. The kernel gives a long list in several reads.
void read_bad_pages(const std::string& file, Readings& readings) {
  const auto text = try_read_file(file);
  if (!text) return;
  const Words pages = split(*text, '\n');
  const auto count = [&](const char* ending) {
    return static_cast<double>(std::ranges::count_if(
        pages, [&](const std::string& page) { return page.ends_with(ending); }));
  };
  if (count(": R") + count(": P") + count(": F") < static_cast<double>(pages.size())) return;
  readings.set("retired_pages", count(": R"));
  set_retirements(readings, count(": P"), count(": F"));
}

}  // namespace

AmdgpuSensors::AmdgpuSensors(const Value& facts)
    : device_(folder_of_device(facts)),
      hwmon_(hwmon_of(device_.path())),
      kfd_id_(kfd_id_of(facts["pci"].text())),
      pcie_(facts["pci"].text()) {
  // Each block of the chip has a file with the lines "ue: 0" and "ce: 0". If the chip does not
  // count that block's errors, the file says so in words. An MI300's are called aca_BLOCK, and a
  // block that has both files counts once.
  const std::string ras = device_.path() + "/ras/";
  Words blocks;
  for (const std::string& name : names_in(ras)) {
    const bool is_aca = name.starts_with("aca_");
    if (!is_aca && !name.ends_with("_err_count")) continue;
    const std::string block = is_aca ? name.substr(4) : name.substr(0, name.rfind("_err_count"));
    SystemFile counts(ras + name);
    if (contains(blocks, block) || word_after(counts.bytes(), "ce:").empty()) continue;
    blocks.push_back(block);
    (block.starts_with("xgmi") ? xgmi_counts_ : error_counts_).push_back(std::move(counts));
  }
  every(40ms, [this](Readings& readings) { read_clocks(readings); });
  every(240ms, [this](Readings& readings) { read_state(readings); });
  every(490ms, [this](Readings& readings) { read_slow_state(readings); });
  every(990ms, [this](Readings& readings) {
    set_counter(readings, "pcie_corrected", pcie_.corrected());
    set_counter(readings, "pcie_replays", device_["pcie_replay_count"].number());
  });
  every(1990ms,
        [ras](Readings& readings) { read_bad_pages(ras + "gpu_vram_bad_pages", readings); });
}

void AmdgpuSensors::read_counters(Readings& readings) {
  set_counter(readings, "energy_j", positive(hwmon_["energy1_input"].number(million)));
  set_counter(readings, "pcie_uncorrected", pcie_.uncorrected());
  read_error_counts(readings, error_counts_, "ecc");
  read_error_counts(readings, xgmi_counts_, "xgmi");
}

void AmdgpuSensors::read_error_counts(Readings& readings, SystemFiles& blocks,
                                      const std::string& kind) {
  Reading all_corrected;
  Reading all_uncorrected;
  for (SystemFile& block : blocks) {
    const std::string_view text = block.bytes();
    const Reading corrected = integer_of(word_after(text, "ce:"));
    const Reading uncorrected = integer_of(word_after(text, "ue:"));
    if (!corrected || !uncorrected) return;
    all_corrected = all_corrected.value_or(0) + *corrected;
    // A deferred error is an uncorrectable one whose data is poisoned until something reads it.
    const double deferred = integer_of(word_after(text, "de:")).value_or(0);
    all_uncorrected = all_uncorrected.value_or(0) + *uncorrected + deferred;
  }
  set_counter(readings, kind + "_corrected", all_corrected);
  set_counter(readings, kind + "_uncorrected", all_uncorrected);
}

void AmdgpuSensors::read_clocks(Readings& readings) {
  readings.set("core_clock_mhz", clock_mhz(hwmon_["freq1_input"], device_["pp_dpm_sclk"]));
  readings.set("memory_clock_mhz", clock_mhz(hwmon_["freq2_input"], device_["pp_dpm_mclk"]));
  const Reading power_w = positive(hwmon_["power1_input"].number(million));
  readings.set("power_w", power_w ? power_w : positive(hwmon_["power1_average"].number(million)));
}

void AmdgpuSensors::read_state(Readings& readings) {
  constexpr double near_limit_c = 5;
  const Reading utilisation = within(device_["gpu_busy_percent"].number(100), 1);
  const Reading edge_c = hwmon_["temp1_input"].temperature_c();
  const Reading hot_spot_c = hwmon_["temp2_input"].temperature_c();
  const double limit_c = positive(hwmon_["temp2_crit"].number(1e3)).value_or(100);
  read_throttle(device_["gpu_metrics"].bytes(),
                {.is_busy = utilisation.value_or(1) >= 0.5,
                 .has_hot_spot = hot_spot_c >= limit_c - near_limit_c},
                readings);
  readings.set("temperature_c", edge_c ? edge_c : hot_spot_c);
  readings.set("hotspot_temperature_c", hot_spot_c);
  readings.set("memory_temperature_c", hwmon_["temp3_input"].temperature_c());
  readings.set("utilisation", utilisation);
  readings.set("soc_clock_mhz", levels_in(device_["pp_dpm_socclk"]).current_mhz);
  readings.set("memory_used_bytes", positive(device_["mem_info_vram_used"].number()));
}

void AmdgpuSensors::read_slow_state(Readings& readings) {
  constexpr double full_fan_level = 255;
  constexpr double unknown_rpm = 0xffff;
  readings.set("max_core_clock_mhz", levels_in(device_["pp_dpm_sclk"]).highest_mhz);
  readings.set("fan_rpm", within(hwmon_["fan1_input"].number(), unknown_rpm - 1));
  if (const Reading share = within(hwmon_["pwm1"].number(full_fan_level), 1)) {
    readings.set("fan_percent", 100 * *share);
  }

  const std::string level(trim(device_["power_dpm_force_performance_level"].bytes()));
  if (contains({"low", "profile_min_sclk", "profile_min_mclk"}, level)) {
    readings.warnings.push_back("the GPU's performance level is forced to " + level +
                                ", which holds a clock at its lowest; write auto to its "
                                "power_dpm_force_performance_level");
  }
  if (kfd_id_.empty()) return;
  const size_t others = gpu_processes_.count_others(processes_on(kfd_id_), our_processes_);
  readings.set("other_processes", static_cast<double>(others - gpu_processes_.stuck_workers()));
  if (others > 0) {
    readings.warnings.emplace_back(
        "another process is using the GPU; find it with `rocm-smi --showpids` and stop it, or "
        "choose another GPU");
  }
}

}  // namespace assay::sensors
