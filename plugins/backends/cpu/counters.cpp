#include "counters.hpp"

#include <cstring>
#include <map>

#include <fmt/core.h>

#include "common/words.hpp"
#include "event_group.hpp"

namespace assay::cpu {
namespace {

std::string explain(const Event& event, int refusal) {
  if (refusal == EACCES || refusal == EPERM) {
    return fmt::format(
        "it is not permitted; run `sudo sysctl kernel.perf_event_paranoid={}`, and give a "
        "container `--cap-add PERFMON`",
        event.source == Event::Source::scheduler ? 1 : 2);
  }
  if (refusal == ENOSYS) return "this kernel or sandbox has no perf_event; use one that has";
  if (event.source != Event::Source::hardware) return std::strerror(refusal);
  if (refusal_of(*find_event("cycles")) == 0) {
    return "this processor has no such event; `perf list` shows those that it has";
  }
  return "this machine shows no hardware counters; turn on a virtual machine's PMU (QEMU's `-cpu "
         "host`, or a cloud's bare-metal or whole-socket instance), or ask for task_clock or "
         "page_faults";
}

/// Those that can be counted, with a warning for the others. Throws Unavailable if none can.
Events countable(const Words& names) {
  Events events;
  std::map<std::string, Words> refused;  // By the cause.
  for (const std::string& name : names) {
    const auto event = find_event(name);
    if (!event) {
      warn(unknown_name("CPU counter", name, event_names()));
    } else if (const int refusal = refusal_of(*event); refusal != 0) {
      refused[explain(*event, refusal)].push_back(name);
    } else {
      events.push_back(*event);
    }
  }
  Words causes;
  for (const auto& [cause, which] : refused) {
    causes.push_back("cannot count " + join(which) + ": " + cause);
  }
  if (events.empty() && !causes.empty()) throw Unavailable(join(causes, "\n"));
  for (const std::string& cause : causes) warn(cause);
  return events;
}

/// A thread that spins while it waits would add its cycles and instructions to the operation's.
class NoSpinning {
 public:
  explicit NoSpinning(ThreadPool& pool) : pool_(pool) { pool_.allow_spinning(false); }
  NoSpinning(const NoSpinning&) = delete;
  NoSpinning& operator=(const NoSpinning&) = delete;
  ~NoSpinning() { pool_.allow_spinning(true); }

 private:
  ThreadPool& pool_;
};

std::optional<std::vector<double>> count_group(const Events& events, const Spans& spans,
                                               ThreadPool& pool) {
  std::optional<EventGroup> group;
  try {
    group.emplace(events);
  } catch (const Failed& error) {
    if (events.size() > 1) return std::nullopt;  // Too many for the processor, or for `ulimit -n`.
    throw Unavailable(std::string(error.what()) + "; check `ulimit -n`, or lower `threads`");
  }
  // Sleeping instead would add to the scheduler's own events.
  std::optional<NoSpinning> no_spinning;
  if (events.front().source != Event::Source::scheduler) no_spinning.emplace(pool);

  const uint64_t count = std::max<uint64_t>(spans.count(), 1);
  for (uint64_t span = 0; span < count; ++span) {
    spans.prepare();
    group->start();
    spans.enqueue();
    group->stop();
  }
  auto totals = group->totals();
  if (!totals) return totals;
  for (double& total : *totals) total /= static_cast<double>(count);
  return totals;
}

}  // namespace

std::vector<Field> usual_counters() {
  return {real_field("cycles", "clock cycles of all threads, in user mode"),
          real_field("instructions", "instructions that they retired"),
          real_field("cache_references", "accesses to the cache that perf's event stands for"),
          real_field("cache_misses", "misses there: the last level on Intel, L2 on AMD's Zen"),
          real_field("branch_misses", "branches that were mispredicted")};
}

Value count_events(const Words& names, const Spans& spans, ThreadPool& pool) {
  const Events events = countable(names);
  Value counts =
      count_in_groups(events, [&](const Events& group) { return count_group(group, spans, pool); });
  Words lost;
  for (const Event& event : events) {
    if (!counts.has(event.name)) lost.push_back(event.name);
  }
  if (!lost.empty()) {
    warn("cannot count " + join(lost) +
         ": the processor's counters were not ours all the time; stop other profilers, and on a "
         "hybrid processor keep to the performance cores with taskset");
  }
  return counts;
}

}  // namespace assay::cpu
