// Events that count together, on every thread of this process and on those that they start.
#pragma once

#include <sys/types.h>

#include "common/descriptor.hpp"
#include "perf_events.hpp"

namespace assay::cpu {

/// 0 if the event can be counted here, or else the system's error number.
int refusal_of(const Event& event);

class EventGroup {
 public:
  /// Stopped at first. Throws Failed if they cannot all be opened together.
  explicit EventGroup(const Events& events);

  void start() const;
  void stop() const;

  /// For each event, over all threads. Nothing if the processor's counters were ever taken away:
  /// scaling up what was seen of a short span would be a guess.
  std::optional<std::vector<double>> totals() const;

 private:
  void add_thread(pid_t thread, const Events& events);

  /// The calling thread is last, so that it does not count the starting and stopping of the rest.
  /// A thread's first event leads its others.
  std::vector<std::vector<Descriptor>> threads_;
};

}  // namespace assay::cpu
