#include "xid.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace assay::sensors {
namespace {

constexpr uint64_t off_the_bus = 79;

/// A kernel's fault is over when its process is, and later cases are not to be warned of it.
constexpr Clock::duration kernel_fault_lasts = 10s;

struct Xid {
  uint64_t code;
  const char* meaning;
  bool is_a_kernels_fault = false;  ///< Usually: bad hardware can cause any of them.
};

constexpr std::array<Xid, 17> known{{
    {13, "an exception in a kernel", true},
    {31, "an access to an illegal address", true},
    {43, "work stopped after a fault", true},
    {45, "work removed after an earlier error or a kill", true},
    {48, "an uncorrectable ECC error"},
    {63, "memory marked to be retired or remapped"},
    {64, "memory that could not be retired or remapped"},
    {68, "an exception in the video decoder", true},
    {74, "an NVLink error"},
    {off_the_bus, "it has fallen off the bus"},
    {92, "a high rate of corrected ECC errors"},
    {94, "a memory error, contained to one process"},
    {95, "a memory error that was not contained"},
    {109, "a context switch that timed out", true},
    {119, "its firmware did not answer"},
    {120, "an error in its firmware"},
    {140, "an ECC error that it did not recover from"},
}};

Xid xid_of(uint64_t code) {
  const auto* found = std::ranges::find(known, code, &Xid::code);
  return found != known.end() ? *found : Xid{code, "NVIDIA's catalogue of Xids explains it"};
}

std::string warning_of(const Xid& xid) {
  return fmt::format(
      "the GPU reported Xid {} ({}), {}", xid.code, xid.meaning,
      xid.is_a_kernels_fault
          ? "usually the fault of a program's own kernel; suspect the card only if the same "
            "kernel works on others"
          : "which may be a fault of the card or its driver; see `dmesg`, and have it tested");
}

}  // namespace

XidLog::XidLog(const nvml::Api& api, nvml::Device card, std::optional<uint32_t> instance)
    : api_(api), card_(card), instance_(instance) {
  if (api_.create_events(&events_) != nvml::success) events_ = nullptr;
  listens_ =
      events_ != nullptr && api_.listen(card_, nvml::critical_xid_event, events_) == nvml::success;
}

XidLog::~XidLog() {
  if (events_ != nullptr) api_.free_events(events_);
}

void XidLog::note(uint64_t code, TimePoint now) {
  if (code == off_the_bus && last_seen_.contains(code)) return;
  ++count_;
  last_seen_[code] = now;
}

void XidLog::read(TimePoint now, Readings& readings) {
  constexpr int most_at_once = 256;  // A storm must not hold the other readings up.
  nvml::Event event{};
  for (int taken = 0;
       listens_ && taken < most_at_once && api_.next_event(events_, &event, 0) == nvml::success;
       ++taken) {
    const bool is_ours =
        !instance_ || event.gpu_instance == nvml::no_instance || event.gpu_instance == *instance_;
    if (is_ours && event.type == nvml::critical_xid_event) note(event.code, now);
  }
  // An event set says "lost" of any card in the machine, so ask this one.
  if (uint32_t mhz = 0; api_.clock_mhz(card_, nvml::sm_clock, &mhz) == nvml::lost) {
    note(off_the_bus, now);
  }

  if (listens_) readings.set("xid_errors", static_cast<double>(count_));
  for (const auto& [code, seen] : last_seen_) {
    const Xid xid = xid_of(code);
    if (xid.is_a_kernels_fault && now - seen >= kernel_fault_lasts) continue;
    readings.warnings.push_back(warning_of(xid));
  }
}

}  // namespace assay::sensors
