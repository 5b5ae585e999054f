// The events that Linux's perf_event can count, by name, and which are counted together.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <assay/value.hpp>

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

/// Counts events of one source together. It gives a number for each, or none if they do not fit.
using CountGroup = std::function<std::optional<std::vector<double>>(const Events& group)>;

/// Splits the events into groups that fit. One that does not fit even alone is left out.
Value count_in_groups(const Events& events, const CountGroup& count);

}  // namespace assay::cpu
