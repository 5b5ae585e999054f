// Which events are counted together. Those that do not fit get passes of their own.
#pragma once

#include <assay/value.hpp>

#include "perf_events.hpp"

namespace assay::cpu {

/// `pass` takes events of one source, and gives a number for each, or nothing if they did not fit.
/// An event that does not fit even alone is left out.
template <class Pass>
Value count_in_passes(const Events& events, const Pass& pass) {
  using enum Event::Source;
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
    if (const std::optional<std::vector<double>> numbers = pass(group)) {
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
