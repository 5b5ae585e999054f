// The events that Linux's perf_event can count, by name.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace assay::cpu {

struct Event {
  enum class Source {
    hardware,   ///< Takes one of the processor's few counters.
    software,   ///< The kernel counts any number of these.
    scheduler,  ///< The same, but it happens in the kernel, and whenever a thread sleeps.
  };

  std::string name;
  Source source;
  uint32_t type;
  uint64_t config;
};
using Events = std::vector<Event>;

/// By perf's name in either case, with `_` or `-`; or `r` and a raw code in hex.
std::optional<Event> find_event(const std::string& name);
std::vector<std::string> event_names();

}  // namespace assay::cpu
