// The part of NVML that is used, declared here so that building needs no nvml.h. None of it changes
// a card's settings.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include <assay/library.hpp>

namespace assay::sensors::nvml {

using Device = struct OpaqueDevice*;
using EventSet = struct OpaqueEventSet*;

enum Status : int { success = 0, not_supported = 3, not_found = 6, too_small = 7, lost = 15 };
enum ClockType : int { sm_clock = 1, memory_clock = 2 };
enum ErrorType : int { corrected = 0, uncorrected = 1 };
inline constexpr int since_driver_loaded = 0;
inline constexpr int die_sensor = 0;
inline constexpr uint32_t instant_power_field = 186;
inline constexpr uint32_t nvlink_count_field = 91;
inline constexpr uint32_t most_nvlinks = 64;
/// Replays, recoveries and CRC errors; and from Blackwell on, bad packets and recoveries.
inline constexpr std::array<uint32_t, 5> nvlink_corrected_fields{161, 162, 163, 208, 213};
inline constexpr uint32_t nvlink_failed_recoveries_field = 214;
enum ValueType : int { unsigned_int = 1, unsigned_long = 2, unsigned_long_long = 3 };
enum RetirementCause : int { single_bit_errors = 0, double_bit_error = 1 };
inline constexpr uint64_t critical_xid_event = 0x8;
inline constexpr uint32_t no_instance = 0xffffffff;

/// A struct that NVML may revise starts with its size and its revision.
constexpr uint32_t version_of(size_t size, uint32_t revision) {
  return static_cast<uint32_t>(size) | revision << 24U;
}

struct Temperature {
  uint32_t version = version_of(sizeof(Temperature), 1);
  int sensor = die_sensor;
  int degrees = 0;
};
struct FanSpeed {
  uint32_t version = version_of(sizeof(FanSpeed), 1);
  uint32_t fan = 0;
  uint32_t rpm = 0;
};
struct Utilisation {
  uint32_t core_percent, memory_percent;
};
struct OldMemory {
  uint64_t total, free, used;  ///< `used` includes what the driver reserves.
};
struct Memory {
  uint32_t version = version_of(sizeof(Memory), 2);
  uint64_t total = 0, reserved = 0, free = 0, used = 0;
};
struct Process {
  uint32_t id;
  uint64_t used_bytes;
  uint32_t gpu_instance, compute_instance;
};
struct Event {
  Device device;
  uint64_t type, code;
  uint32_t gpu_instance, compute_instance;
};
struct FieldValue {
  uint32_t field = 0, scope = 0;
  int64_t timestamp = 0, latency_us = 0;
  int type = 0;
  Status status = not_supported;
  uint64_t bits = 0;  ///< A union, in which a shorter type has the low bytes.

  /// Nothing unless it was given, and is of an unsigned type.
  std::optional<double> count() const {
    if (status != success || type < unsigned_int || type > unsigned_long_long) return std::nullopt;
    return static_cast<double>(type == unsigned_int ? static_cast<uint32_t>(bits) : bits);
  }
};

/// A function that a driver may be too old or too new to have. It is then not supported.
template <class... Arguments>
class Function {
 public:
  Function(const Library& library, const char* name) : pointer_(library.find<Pointer>(name)) {}

  Status operator()(Arguments... arguments) const {
    return pointer_ != nullptr ? pointer_(arguments...) : not_supported;
  }

 private:
  using Pointer = Status (*)(Arguments...);
  Pointer pointer_;
};

struct Api {
  template <class... Arguments>
  using Query = Function<Device, Arguments...>;

  Library library{{"libnvidia-ml.so.1"},
                  "install NVIDIA's driver; a container needs its `utility` capability"};
  const char* (*error_text)(Status) = library.require<decltype(error_text)>("nvmlErrorString");
  Function<> start{library, "nvmlInit_v2"};
  Function<> stop{library, "nvmlShutdown"};
  Function<const char*, Device*> by_uuid{library, "nvmlDeviceGetHandleByUUID"};
  Function<const char*, Device*> by_pci{library, "nvmlDeviceGetHandleByPciBusId_v2"};
  Query<Device*> card_of{library, "nvmlDeviceGetDeviceHandleFromMigDeviceHandle"};
  Query<uint32_t*, uint32_t*> mig_mode{library, "nvmlDeviceGetMigMode"};
  Query<uint32_t*> instance_id{library, "nvmlDeviceGetGpuInstanceId"};

  Function<EventSet*> create_events{library, "nvmlEventSetCreate"};
  Function<EventSet> free_events{library, "nvmlEventSetFree"};
  Query<uint64_t, EventSet> listen{library, "nvmlDeviceRegisterEvents"};
  /// The last argument is the most milliseconds to wait.
  Function<EventSet, Event*, uint32_t> next_event{library, "nvmlEventSetWait_v2"};

  Query<Temperature*> temperature{library, "nvmlDeviceGetTemperatureV"};
  Query<int, uint32_t*> old_temperature{library, "nvmlDeviceGetTemperature"};
  Query<ClockType, uint32_t*> clock_mhz{library, "nvmlDeviceGetClockInfo"};
  Query<ClockType, uint32_t*> max_clock_mhz{library, "nvmlDeviceGetMaxClockInfo"};
  Query<int, FieldValue*> fields{library, "nvmlDeviceGetFieldValues"};
  Query<uint32_t*> power_mw{library, "nvmlDeviceGetPowerUsage"};
  Query<uint64_t*> energy_mj{library, "nvmlDeviceGetTotalEnergyConsumption"};
  Query<uint32_t*> fan_percent{library, "nvmlDeviceGetFanSpeed"};
  Query<FanSpeed*> fan_speed{library, "nvmlDeviceGetFanSpeedRPM"};
  Query<Utilisation*> utilisation{library, "nvmlDeviceGetUtilizationRates"};
  Query<Memory*> memory{library, "nvmlDeviceGetMemoryInfo_v2"};
  Query<OldMemory*> old_memory{library, "nvmlDeviceGetMemoryInfo"};
  Query<uint64_t*> reasons{library, "nvmlDeviceGetCurrentClocksEventReasons"};
  Query<uint64_t*> old_reasons{library, "nvmlDeviceGetCurrentClocksThrottleReasons"};
  Query<ErrorType, int, uint64_t*> ecc_errors{library, "nvmlDeviceGetTotalEccErrors"};
  Query<uint32_t*> pcie_replays{library, "nvmlDeviceGetPcieReplayCounter"};
  Query<RetirementCause, uint32_t*, uint64_t*> retired_pages{library, "nvmlDeviceGetRetiredPages"};
  Query<uint32_t*> is_retirement_pending{library, "nvmlDeviceGetRetiredPagesPendingStatus"};
  /// For corrected errors, and for uncorrectable ones; whether one is pending, and one has failed.
  Query<uint32_t*, uint32_t*, uint32_t*, uint32_t*> remapped_rows{library,
                                                                  "nvmlDeviceGetRemappedRows"};
  Query<uint32_t*, Process*> computing{library, "nvmlDeviceGetComputeRunningProcesses_v3"};
  Query<uint32_t*, Process*> drawing{library, "nvmlDeviceGetGraphicsRunningProcesses_v3"};
};

}  // namespace assay::sensors::nvml
