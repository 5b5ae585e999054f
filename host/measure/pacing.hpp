// Keeping a device busy for a share of the time.
#pragma once

#include <algorithm>

#include "host/system/clock.hpp"

namespace assay::host {

/// Keeps account of how far the work is ahead of its share. Any pause counts as rest, so the share
/// holds although checks and messages take time.
class Pacer {
 public:
  /// `elapsed` includes `busy`.
  void note(Duration elapsed, Duration busy, double intensity) {
    // What was missed long ago is not made up for with a long burst.
    constexpr double most_owed_ns = 1e9;
    ahead_ns_ =
        std::max(ahead_ns_ + to_ns(busy) - intensity * to_ns(elapsed), -most_owed_ns * intensity);
  }

  /// How long to rest, within `limit`; none if it is time to work.
  Duration rest(double intensity, Duration limit) const {
    if (ahead_ns_ <= 0) return {};
    return ahead_ns_ >= intensity * to_ns(limit) ? limit : from_ns(ahead_ns_ / intensity);
  }

 private:
  double ahead_ns_ = 0;
};

}  // namespace assay::host
