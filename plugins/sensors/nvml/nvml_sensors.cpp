#include "nvml_sensors.hpp"

#include <array>
#include <limits>

#include <fmt/core.h>

#include "polling/gpu_errors.hpp"

namespace assay::sensors {
namespace {

using nvml::Device;
using nvml::success;

const nvml::Api& api() {
  static const nvml::Api opened;
  return opened;
}

void require_success(nvml::Status status, const char* failure) {
  if (status == success) return;
  throw Unavailable(
      fmt::format("{} ({}); check that `nvidia-smi` works", failure, api().error_text(status)));
}

bool may_be_nvidias(const Value& facts) {
  if (facts["kind"] == "cpu" || !(facts.has("uuid") || facts.has("pci"))) return false;
  if (facts.has("pci")) {
    const std::string maker =
        text_in(system_path("/sys/bus/pci/devices/" + facts["pci"].text() + "/vendor"));
    if (maker.starts_with("0x")) return maker == "0x10de";
  }
  return !facts.has("vendor") || lower(facts["vendor"].text()).find("nvidia") != std::string::npos;
}

/// The answer to a query whose last parameter receives one number.
template <class Number, class Query, class... Arguments>
Reading ask(const Query& query, double unit, Arguments... arguments) {
  Number number = 0;
  if (query(arguments..., &number) != success) return std::nullopt;
  if (number == std::numeric_limits<Number>::max()) return std::nullopt;  // "Not available".
  return static_cast<double>(number) / unit;
}

Reading temperature_c(Device card) {
  nvml::Temperature temperature;
  if (api().temperature(card, &temperature) == success) return positive(temperature.degrees);
  return positive(ask<uint32_t>(api().old_temperature, 1, card, nvml::die_sensor));
}

/// The plain query gives the mean of the last second on most cards since Ampere.
Reading power_w(Device card) {
  nvml::FieldValue value{.field = nvml::instant_power_field};
  if (api().fields(card, 1, &value) == success && value.count())
    return positive(*value.count() / 1e3);
  return positive(ask<uint32_t>(api().power_mw, 1e3, card));
}

Reading ecc_errors(Device card, nvml::ErrorType type) {
  return ask<uint64_t>(api().ecc_errors, 1, card, type, nvml::since_driver_loaded);
}

Reading retired_pages(Device card) {
  double pages = 0;
  for (const auto cause : {nvml::single_bit_errors, nvml::double_bit_error}) {
    uint32_t count = 0;  // With no room for their addresses, it only counts them.
    uint64_t unused = 0;
    const nvml::Status status = api().retired_pages(card, cause, &count, &unused);
    if (status != success && status != nvml::too_small) return std::nullopt;
    pages += count;
  }
  return pages;
}

/// Since Ampere a card replaces bad rows with spare ones. Earlier cards retire pages.
void read_retirements(Device card, Readings& readings) {
  uint32_t corrected = 0;
  uint32_t uncorrected = 0;
  uint32_t is_pending = 0;
  uint32_t has_failed = 0;
  if (api().remapped_rows(card, &corrected, &uncorrected, &is_pending, &has_failed) == success) {
    readings.set("remapped_rows", corrected + uncorrected);
    return set_retirements(readings, is_pending, has_failed);
  }
  readings.set("retired_pages", retired_pages(card));
  set_retirements(readings, ask<uint32_t>(api().is_retirement_pending, 1, card), std::nullopt);
}

Reading used_bytes(Device partition) {
  if (nvml::Memory memory; api().memory(partition, &memory) == success) return memory.used;
  if (nvml::OldMemory memory{}; api().old_memory(partition, &memory) == success) return memory.used;
  return std::nullopt;
}

struct Reason {
  uint64_t bits;
  const char* cause;
  const char* warning;  ///< Null for a setting that somebody chose.
};

constexpr uint64_t hardware_slowdown = 0x08;
constexpr uint64_t explained_slowdowns = 0x40 | 0x80;
constexpr std::array<Reason, 7> reasons{{
    {0x04, "power",
     "the GPU's clock is held down by its power limit; for steady times, lock it lower with `sudo "
     "nvidia-smi --lock-gpu-clocks`, or raise the limit with `--power-limit`"},
    {0x20 | 0x40, "thermal",
     "the GPU is throttled because it is too hot; improve its cooling, or lock its clock lower "
     "with `sudo nvidia-smi --lock-gpu-clocks`"},
    {0x80, "power_brake",
     "the machine has pulled the GPU's power brake; check its power supply and cables"},
    {hardware_slowdown, "hardware",
     "the GPU's hardware has at least halved its clock; check its cooling and power supply"},
    {0x10, "sync_boost",
     "the GPU's clock is held to that of the slowest in its sync boost group; have it taken out of "
     "the group, or let the others rest"},
    {0x02, "clock_setting", nullptr},
    {0x100, "display", nullptr},
}};

void read_throttle(Device card, Readings& readings) {
  uint64_t bits = 0;
  nvml::Status status = api().reasons(card, &bits);
  if (status == nvml::not_supported) status = api().old_reasons(card, &bits);
  if (status != success) return;
  if ((bits & explained_slowdowns) != 0) bits &= ~hardware_slowdown;
  for (const Reason& reason : reasons)
    readings.set_throttle((bits & reason.bits) != 0, reason.cause, reason.warning);
}

/// Returns whether the driver could list them.
template <class Query>
bool add_processes(const Query& query, Device partition, ProcessIds& ids) {
  constexpr uint32_t spare = 16;  // More may start between two calls.
  std::vector<nvml::Process> processes;
  uint32_t count = 0;
  nvml::Status status = nvml::too_small;
  for (int attempt = 0; attempt < 2 && status == nvml::too_small; ++attempt) {
    processes.resize(count += spare);
    status = query(partition, &count, processes.data());
  }
  if (status != success) return false;
  for (size_t at = 0; at < count && at < processes.size(); ++at) ids.push_back(processes[at].id);
  return true;
}

}  // namespace

NvmlSensors::Session::Session(const Value& facts) {
  if (!may_be_nvidias(facts)) throw Unsupported("it is not known to be an NVIDIA GPU");
  require_success(api().start(), "NVML does not start");
}

NvmlSensors::Session::~Session() { api().stop(); }

NvmlSensors::NvmlSensors(const Value& facts)
    : session_(facts), pcie_(facts.has("pci") ? facts["pci"].text() : "") {
  find(facts);
  max_clock_mhz_ = positive(ask<uint32_t>(api().max_clock_mhz, 1, card_, nvml::sm_clock));
  uint32_t instance = 0;
  const bool is_instance = partition_ != nullptr && partition_ != card_ &&
                           api().instance_id(partition_, &instance) == success;
  xids_.emplace(api(), card_, is_instance ? std::optional(instance) : std::nullopt);
  nvlinks_.emplace(api(), card_);
  every(40ms, [this](Readings& readings) { read_clocks(readings); });
  every(240ms, [this](Readings& readings) { read_state(readings); });
  if (partition_ != nullptr) every(490ms, [this](Readings& readings) { read_processes(readings); });
  every(990ms, [this](Readings& readings) { read_links(readings); });
  every(1990ms, [this](Readings& readings) { read_retirements(card_, readings); });
}

void NvmlSensors::find(const Value& facts) {
  nvml::Status status = nvml::not_found;
  if (facts.has("uuid")) {
    const std::string& uuid = facts["uuid"].text();
    if (api().by_uuid(("MIG-" + uuid).c_str(), &partition_) == success &&
        api().card_of(partition_, &card_) == success) {
      return;
    }
    status = api().by_uuid(("GPU-" + uuid).c_str(), &card_);
  }
  if (status != success && facts.has("pci")) {
    status = api().by_pci(facts["pci"].text().c_str(), &card_);
  }
  if (status == nvml::not_found) throw Unsupported("NVML has no GPU with its UUID or PCI address");
  require_success(status, "NVML cannot reach the GPU");
  uint32_t mig_is_on = 0;
  uint32_t pending = 0;
  partition_ =
      api().mig_mode(card_, &mig_is_on, &pending) == success && mig_is_on != 0 ? nullptr : card_;
}

void NvmlSensors::read_counters(Readings& readings) {
  if (xids_) xids_->read(now_, readings);
  set_counter(readings, "ecc_uncorrected", ecc_errors(card_, nvml::uncorrected));
  set_counter(readings, "pcie_uncorrected", pcie_.uncorrected());
  // A card's energy is not that of one instance's work.
  if (partition_ == card_) {
    set_counter(readings, "energy_j", positive(ask<uint64_t>(api().energy_mj, 1e3, card_)));
  }
}

void NvmlSensors::read_clocks(Readings& readings) const {
  const auto clock_mhz = [&](nvml::ClockType type) {
    return positive(ask<uint32_t>(api().clock_mhz, 1, card_, type));
  };
  readings.set("core_clock_mhz", clock_mhz(nvml::sm_clock));
  readings.set("memory_clock_mhz", clock_mhz(nvml::memory_clock));
  readings.set("max_core_clock_mhz", max_clock_mhz_);
  readings.set(partition_ == card_ ? "power_w" : "card_power_w", power_w(card_));
  read_throttle(card_, readings);
}

void NvmlSensors::read_state(Readings& readings) {
  readings.set("temperature_c", temperature_c(card_));
  readings.set("fan_percent", ask<uint32_t>(api().fan_percent, 1, card_));
  if (nvml::FanSpeed speed; api().fan_speed(card_, &speed) == success) {
    readings.set("fan_rpm", speed.rpm);
  }
  set_counter(readings, "ecc_corrected", ecc_errors(card_, nvml::corrected));
  if (partition_ == nullptr) return;
  readings.set("memory_used_bytes", used_bytes(partition_));
  nvml::Utilisation busy{};
  if (api().utilisation(partition_, &busy) == success && busy.core_percent <= 100) {
    readings.set("utilisation", busy.core_percent / 100.0);
  }
}

void NvmlSensors::read_links(Readings& readings) {
  set_counter(readings, "pcie_corrected", pcie_.corrected());
  set_counter(readings, "pcie_replays", ask<uint32_t>(api().pcie_replays, 1, card_));
  const NvlinkErrors::Counts counts = nvlinks_->read();
  readings.set("nvlink_corrected", counts.corrected);
  readings.set("nvlink_uncorrected", counts.uncorrected);
}

void NvmlSensors::read_processes(Readings& readings) {
  ProcessIds listed;
  const bool is_known = add_processes(api().computing, partition_, listed);
  add_processes(api().drawing, partition_, listed);
  const size_t others = gpu_processes_.count_others(std::move(listed), our_processes_);
  if (is_known)
    readings.set("other_processes", static_cast<double>(others - gpu_processes_.stuck_workers()));
  if (others > 0) {
    readings.warnings.emplace_back(
        "another process is using the GPU; find it with `nvidia-smi` and stop it, or choose "
        "another GPU");
  }
}

}  // namespace assay::sensors
