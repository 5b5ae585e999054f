#include "perf_events.hpp"

#include <algorithm>
#include <charconv>

#include <linux/perf_event.h>

#include "common/words.hpp"

namespace assay::cpu {
namespace {

using enum Event::Source;

void add_cache_events(Events& events) {
  // Each list is in the order of the kernel's numbers.
  const Words caches{"l1_dcache", "l1_icache", "llc", "dtlb", "itlb", "branch", "node"};
  const std::vector<Words> actions{
      {"loads", "load_misses"}, {"stores", "store_misses"}, {"prefetches", "prefetch_misses"}};
  for (uint64_t cache = 0; cache < caches.size(); ++cache) {
    for (uint64_t action = 0; action < actions.size(); ++action) {
      for (const uint64_t missed : {0U, 1U}) {
        events.push_back({caches[cache] + "_" + actions[action][missed], hardware,
                          PERF_TYPE_HW_CACHE, cache | action << 8U | missed << 16U});
      }
    }
  }
}

Events named_events() {
  constexpr uint32_t processor = PERF_TYPE_HARDWARE;
  constexpr uint32_t kernel = PERF_TYPE_SOFTWARE;
  Events events{
      {"cycles", hardware, processor, PERF_COUNT_HW_CPU_CYCLES},
      {"cpu_cycles", hardware, processor, PERF_COUNT_HW_CPU_CYCLES},
      {"instructions", hardware, processor, PERF_COUNT_HW_INSTRUCTIONS},
      {"cache_references", hardware, processor, PERF_COUNT_HW_CACHE_REFERENCES},
      {"cache_misses", hardware, processor, PERF_COUNT_HW_CACHE_MISSES},
      {"branches", hardware, processor, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
      {"branch_instructions", hardware, processor, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
      {"branch_misses", hardware, processor, PERF_COUNT_HW_BRANCH_MISSES},
      {"bus_cycles", hardware, processor, PERF_COUNT_HW_BUS_CYCLES},
      {"ref_cycles", hardware, processor, PERF_COUNT_HW_REF_CPU_CYCLES},
      {"stalled_cycles_frontend", hardware, processor, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
      {"stalled_cycles_backend", hardware, processor, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
      {"task_clock", software, kernel, PERF_COUNT_SW_TASK_CLOCK},
      {"cpu_clock", software, kernel, PERF_COUNT_SW_CPU_CLOCK},
      {"page_faults", software, kernel, PERF_COUNT_SW_PAGE_FAULTS},
      {"minor_faults", software, kernel, PERF_COUNT_SW_PAGE_FAULTS_MIN},
      {"major_faults", software, kernel, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
      {"alignment_faults", software, kernel, PERF_COUNT_SW_ALIGNMENT_FAULTS},
      {"emulation_faults", software, kernel, PERF_COUNT_SW_EMULATION_FAULTS},
      {"context_switches", scheduler, kernel, PERF_COUNT_SW_CONTEXT_SWITCHES},
      {"cpu_migrations", scheduler, kernel, PERF_COUNT_SW_CPU_MIGRATIONS}};
  add_cache_events(events);
  return events;
}

}  // namespace

std::optional<Event> find_event(const std::string& name) {
  std::string plain = lower(name);
  std::replace(plain.begin(), plain.end(), '-', '_');
  for (const Event& event : named_events()) {
    if (event.name == plain) return Event{name, event.source, event.type, event.config};
  }
  if (!plain.starts_with('r')) return std::nullopt;
  uint64_t code = 0;
  const char* end = plain.data() + plain.size();
  const auto [stop, error] = std::from_chars(plain.data() + 1, end, code, 16);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return Event{name, hardware, PERF_TYPE_RAW, code};
}

std::vector<std::string> event_names() {
  Words names;
  for (const Event& event : named_events()) names.push_back(event.name);
  return names;
}

Value count_in_groups(const Events& events, const CountGroup& count) {
  constexpr size_t most_together = 6;  // The most that usual processors have; fewer are tried next.
  std::vector<Events> waiting;
  for (const Event::Source source : {scheduler, software, hardware}) {
    waiting.emplace_back();
    for (const Event& event : events) {
      if (event.source != source) continue;
      if (waiting.back().size() == most_together) waiting.emplace_back();
      waiting.back().push_back(event);
    }
  }
  Value counts = Value::Map{};
  while (!waiting.empty()) {
    const Events group = std::move(waiting.back());
    waiting.pop_back();
    if (group.empty()) continue;
    if (const std::optional<std::vector<double>> numbers = count(group)) {
      for (size_t at = 0; at < group.size(); ++at) counts.set(group[at].name, (*numbers)[at]);
    } else if (group.size() > 1) {
      const auto middle = group.begin() + std::ssize(group) / 2;
      waiting.emplace_back(middle, group.end());
      waiting.emplace_back(group.begin(), middle);
    }
  }
  return counts;
}

}  // namespace assay::cpu
