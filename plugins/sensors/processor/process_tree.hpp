// The CPU time of assay's own processes, and of all that they start.
#pragma once

#include <map>
#include <set>

#include "polling/polled_sensors.hpp"

namespace assay::sensors {

/// It reads the real /proc whatever ASSAY_SYSTEM_ROOT says, because only there do our ids hold.
class ProcessTree {
 public:
  /// What the known members have used since the last call. Nothing if one has ended and taken its
  /// count with it.
  std::optional<Seconds> time_used(const ProcessIds& ours);

  /// Looks through all processes for members' children, such as compilers, and returns what those
  /// have used so far. It is costly, so call it only when some time is unexplained.
  Seconds adopt_children();

 private:
  struct Stat {
    int64_t parent;
    Seconds used;  ///< By all its threads, and by the children that it has waited for.
  };
  struct Member {
    SystemFile file;
    Stat last;
  };

  static std::optional<Stat> parse(SystemFile& file);
  static std::optional<Member> look_up(int64_t id);

  std::map<int64_t, Member> members_;
  std::set<int64_t> unrelated_;
};

/// A count of /proc's clock ticks.
Seconds from_ticks(double ticks);

}  // namespace assay::sensors
