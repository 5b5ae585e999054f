// How busy our CPUs are, and how much of that is not our own doing.
#pragma once

#include <algorithm>
#include <map>

#include "cpus.hpp"
#include "process_tree.hpp"

namespace assay::sensors {

/// Each reading covers the window since the one before. /proc/stat counts in ticks of 10 ms, so a
/// window should last twenty of them or more.
class Contention {
 public:
  explicit Contention(Cpus cpus);

  void read(TimePoint now, const ProcessIds& ours, Readings& readings);

  /// Those that did most of the last window's work; all of them until there has been a window.
  const Cpus& busiest() const { return busiest_; }

 private:
  struct Ticks {
    double processes = 0;
    double interrupts = 0;
    double idle = 0;
    double stolen = 0;
  };
  using TicksByCpu = std::map<uint32_t, Ticks>;

  /// A condition holds once it is seen in several windows in a row. One is not enough, as ticks
  /// are rounded and the counts are not all of one instant.
  class Debounce {
   public:
    void note(bool exceeded) { in_a_row_ = exceeded ? std::min(in_a_row_ + 1, windows) : 0; }
    bool holds() const { return in_a_row_ == windows; }

   private:
    static constexpr int windows = 3;
    int in_a_row_ = 0;
  };

  TicksByCpu read_ticks();
  /// The ticks since the last call, on all our CPUs together.
  Ticks advance();

  Cpus cpus_;
  Cpus busiest_;
  SystemFile stat_{system_path("/proc/stat")};
  TicksByCpu ticks_;
  TimePoint last_{};
  ProcessTree tree_;
  Debounce others_;
  Debounce steal_;
};

}  // namespace assay::sensors
