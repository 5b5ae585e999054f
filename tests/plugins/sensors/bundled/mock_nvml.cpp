#include "mock_nvml.hpp"

#include "plugins/sensors/nvml/api.hpp"

using namespace assay::sensors::nvml;

struct assay::sensors::nvml::OpaqueDevice {
  uint32_t degrees;
  uint64_t used_bytes;
  Device parent = nullptr;
};

struct assay::sensors::nvml::OpaqueEventSet {
  Device device = nullptr;
  size_t next = 0;
};

namespace {

constexpr auto timed_out = static_cast<Status>(10);
constexpr auto not_started = static_cast<Status>(1);
constexpr auto invalid = static_cast<Status>(2);
constexpr auto wrong_version = static_cast<Status>(25);

MockNvml mock;
OpaqueDevice card{61, 1000};
OpaqueDevice divided{72, 2000};
OpaqueDevice instance{0, 300, &divided};

template <class Answer, class Given>
Status give(const char* function, Answer* answer, const Given& given) {
  if (mock.sessions == 0) return not_started;
  if (mock.lacking.contains(function)) return not_supported;
  if (mock.query_status == success) *answer = static_cast<Answer>(given);
  return static_cast<Status>(mock.query_status);
}

/// An instance has no such sensor of its own.
template <class Answer, class Given>
Status give_of_card(const char* function, Device device, Answer* answer, const Given& given) {
  return device->parent != nullptr ? invalid : give(function, answer, given);
}

Status list(const std::vector<uint32_t>& ids, uint32_t* count, Process* processes) {
  const bool fits = ids.size() <= *count;
  if (const Status status = give("", count, ids.size()); status != success) return status;
  if (!fits) return too_small;
  for (const uint32_t id : ids) *processes++ = {id, 0, 0, 0};
  return success;
}

Status found(Device device, Device* answer) {
  *answer = device;
  return success;
}

}  // namespace

extern "C" {

MockNvml* mock_nvml() { return &mock; }

const char* nvmlErrorString(Status /*status*/) { return "Driver Not Loaded"; }
Status nvmlInit_v2() {
  if (mock.start_status == success) ++mock.sessions;
  return static_cast<Status>(mock.start_status);
}
Status nvmlShutdown() { return mock.sessions-- > 0 ? success : not_started; }

Status nvmlDeviceGetHandleByUUID(const char* uuid, Device* device) {
  if (uuid == "GPU-" + std::string(MockNvml::card_uuid)) return found(&card, device);
  if (uuid == "MIG-" + std::string(MockNvml::instance_uuid)) return found(&instance, device);
  return not_found;
}
Status nvmlDeviceGetHandleByPciBusId_v2(const char* address, Device* device) {
  if (address == std::string(MockNvml::card_pci)) return found(&card, device);
  return address == std::string(MockNvml::divided_pci) ? found(&divided, device) : not_found;
}
Status nvmlDeviceGetDeviceHandleFromMigDeviceHandle(Device device, Device* parent) {
  return device->parent != nullptr ? found(device->parent, parent) : invalid;
}
Status nvmlDeviceGetMigMode(Device device, uint32_t* mode, uint32_t* pending) {
  *mode = *pending = 1;
  return device == &divided ? success : not_supported;
}

Status nvmlDeviceGetTemperatureV(Device device, Temperature* temperature) {
  if (temperature->version != 0x100000c) return wrong_version;
  return give_of_card(__func__, device, &temperature->degrees, device->degrees);
}
Status nvmlDeviceGetTemperature(Device device, int /*sensor*/, uint32_t* degrees) {
  return give_of_card(__func__, device, degrees, device->degrees + 1);
}
Status nvmlDeviceGetClockInfo(Device device, int type, uint32_t* mhz) {
  return give_of_card(__func__, device, mhz, type == 1 ? 1410 : type == 2 ? 2619 : 7);
}
Status nvmlDeviceGetMaxClockInfo(Device device, int type, uint32_t* mhz) {
  return give_of_card(__func__, device, mhz, type == 1 ? 1980 : 7);
}
Status nvmlDeviceGetFieldValues(Device device, int count, FieldValue* values) {
  constexpr uint64_t unset_half = 0xdead00000000;
  for (FieldValue* value = values; value != values + count; ++value) {
    const auto counter = mock.nvlink_fields.find({value->field, value->scope});
    const bool is_counter = counter != mock.nvlink_fields.end();
    value->type = is_counter ? 3 : 1;
    value->status = not_supported;
    if (is_counter) value->status = give_of_card(__func__, device, &value->bits, counter->second);
    if (value->field == 91 || value->field == 186) {
      value->status = give_of_card(__func__, device, &value->bits,
                                   unset_half + (value->field == 91 ? 2 : 350500));
    }
  }
  return success;
}
Status nvmlDeviceGetPcieReplayCounter(Device device, uint32_t* count) {
  return mock.pcie_replays ? give_of_card(__func__, device, count, *mock.pcie_replays)
                           : not_supported;
}
Status nvmlDeviceGetRemappedRows(Device /*device*/, uint32_t* corrected, uint32_t* uncorrected,
                                 uint32_t* is_pending, uint32_t* has_failed) {
  if (!mock.remapped_rows) return not_supported;
  size_t index = 0;
  for (uint32_t* answer : {corrected, uncorrected, is_pending, has_failed})
    *answer = mock.remapped_rows->at(index++);
  return success;
}
Status nvmlDeviceGetRetiredPages(Device /*device*/, uint32_t cause, uint32_t* count,
                                 uint64_t* addresses) {
  if (!mock.retired_pages) return not_supported;
  if (addresses == nullptr || *count != 0) return invalid;
  *count = mock.retired_pages->at(cause);
  return *count > 0 ? too_small : success;
}
Status nvmlDeviceGetRetiredPagesPendingStatus(Device /*device*/, uint32_t* is_pending) {
  return mock.retired_pages ? give(__func__, is_pending, mock.retired_pages->at(2)) : not_supported;
}
Status nvmlDeviceGetPowerUsage(Device device, uint32_t* mw) {
  return give_of_card(__func__, device, mw, 300000);
}
Status nvmlDeviceGetTotalEnergyConsumption(Device device, uint64_t* mj) {
  return give_of_card(__func__, device, mj, 5'000'000'250);
}
Status nvmlDeviceGetFanSpeed(Device device, uint32_t* percent) {
  return give_of_card(__func__, device, percent, 40);
}
Status nvmlDeviceGetFanSpeedRPM(Device device, FanSpeed* speed) {
  if (speed->version != 0x100000c) return wrong_version;
  return give_of_card(__func__, device, &speed->rpm, 1500);
}
Status nvmlDeviceGetUtilizationRates(Device device, Utilisation* rates) {
  return device == &card ? give(__func__, rates, Utilisation{75, 10}) : not_supported;
}
Status nvmlDeviceGetMemoryInfo_v2(Device device, Memory* memory) {
  if (memory->version != 0x2000028) return wrong_version;
  return give(__func__, &memory->used, device->used_bytes);
}
Status nvmlDeviceGetMemoryInfo(Device device, OldMemory* memory) {
  return give(__func__, &memory->used, device->used_bytes + 24);
}
/// It has only the older name of this one.
Status nvmlDeviceGetCurrentClocksThrottleReasons(Device device, uint64_t* reasons) {
  return give_of_card(__func__, device, reasons, mock.reasons);
}
Status nvmlDeviceGetTotalEccErrors(Device device, int type, int /*since*/, uint64_t* count) {
  return give_of_card(__func__, device, count, type == 0 ? 3 : mock.uncorrected);
}
Status nvmlDeviceGetGpuInstanceId(Device device, uint32_t* id) {
  return device == &instance ? give(__func__, id, 5) : not_supported;
}

Status nvmlEventSetCreate(EventSet* set) {
  *set = new OpaqueEventSet;
  ++mock.event_sets;
  return success;
}
Status nvmlEventSetFree(EventSet set) {
  if (mock.sessions == 0) return not_started;
  delete set;
  --mock.event_sets;
  return success;
}
Status nvmlDeviceRegisterEvents(Device device, uint64_t types, EventSet set) {
  if (types != 8) return invalid;
  return give_of_card(__func__, device, set, OpaqueEventSet{device, mock.xids.size()});
}
Status nvmlEventSetWait_v2(EventSet set, Event* event, uint32_t timeout_ms) {
  if (timeout_ms != 0) return invalid;
  while (set->next < mock.xids.size()) {
    const MockNvml::Xid xid = mock.xids[set->next++];
    if (set->device != (xid.on_divided_card ? &divided : &card)) continue;
    *event = {set->device, 8, xid.code, xid.instance, 0};
    return success;
  }
  return mock.lost_another || mock.query_status == lost ? lost : timed_out;
}

Status nvmlDeviceGetComputeRunningProcesses_v3(Device /*device*/, uint32_t* count, Process* to) {
  return list(mock.computing, count, to);
}
Status nvmlDeviceGetGraphicsRunningProcesses_v3(Device /*device*/, uint32_t* count, Process* to) {
  return list(mock.drawing, count, to);
}
}
