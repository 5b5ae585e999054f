// How busy our CPUs are, and how much of that is not our own doing.
#pragma once

#include "cpus.hpp"
#include "family.hpp"

namespace assay::sensing {

/// Each reading covers the window since the one before. /proc/stat counts in ticks of 10 ms, so a
/// window should last twenty of them or more.
class Contention {
 public:
  explicit Contention(Cpus cpus);

  Readings read(Moment now, const ProcessIds& ours);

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

  /// One window proves nothing: ticks are rounded, and the counts are not all of one instant.
  class Alarm {
   public:
    void note(bool exceeded) { run_ = exceeded ? std::min(run_ + 1, windows) : 0; }
    bool is_raised() const { return run_ == windows; }

   private:
    static constexpr int windows = 3;
    int run_ = 0;
  };

  TicksByCpu read_ticks();
  /// The ticks since the last call, on all our CPUs together.
  Ticks advance();

  Cpus cpus_;
  Cpus busiest_;
  SystemFile stat_{system_path("/proc/stat")};
  TicksByCpu ticks_;
  Moment last_{};
  Family family_;
  Alarm others_;
  Alarm theft_;
};

}  // namespace assay::sensing
