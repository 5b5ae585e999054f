#include "host/measure/wall_check.hpp"

#include <algorithm>
#include <cmath>

#include <assay/error.hpp>

#include "common/text.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;

/// Between the two clocks' times for one operation. A card at its power limit runs a long batch up
/// to a sixth slower than one operation.
constexpr double widest_ratio = 1.25;
/// What a device's timer may add of its own, such as events or markers.
constexpr double timer_overhead_ns = 50e3;
/// The device's step from one operation of a batch to the next.
constexpr double gap_ns = 10e3;
/// What submitting work and waking up may take, where a batch cannot make it negligible.
constexpr double latency_ns = 5e6;

constexpr int single_tries = 3;
constexpr int fewest_tries = 8;
constexpr Duration least_patience = 500ms;
constexpr uint64_t largest_batch = 1024;
constexpr Duration longest_batch = 100ms;

/// Each bound compares one clock's least reading with the other's greatest.
class Readings {
 public:
  Readings(double time_ns, double resolution_ns)
      : resolution_ns_(resolution_ns), least_device_ns_(time_ns), most_device_ns_(time_ns) {}

  void add_device(const Timing& timing) {
    least_device_ns_ = std::min(least_device_ns_, timing.time_ns);
    most_device_ns_ = std::max(most_device_ns_, timing.time_ns);
  }

  void add_wall(const Timing& timing, uint64_t operations, bool is_last_size) {
    most_wall_ns_ = std::max(most_wall_ns_, timing.time_ns);
    least_wall_ns_ = std::min(least_wall_ns_, timing.time_ns);
    // Enqueueing is the host's time. Some APIs do as much again, or twice, as they submit.
    const double host_ns =
        3 * timing.enqueue_ns + (is_last_size ? latency_ns / static_cast<double>(operations) : 0);
    least_busy_ns_ = std::min(least_busy_ns_, timing.time_ns - host_ns - gap_ns);
  }

  bool is_too_short() const {
    return least_busy_ns_ > widest_ratio * most_device_ns_ + resolution_ns_;
  }
  bool is_too_long() const {
    return least_device_ns_ > widest_ratio * most_wall_ns_ + resolution_ns_ + timer_overhead_ns;
  }

  std::string contradiction() const {
    return is_too_short() ? "it gives at most " + time_text(most_device_ns_) +
                                " where the wall clock gives at least " + time_text(least_wall_ns_)
                          : "it gives at least " + time_text(least_device_ns_) +
                                " where the wall clock gives at most " + time_text(most_wall_ns_);
  }

 private:
  double resolution_ns_;
  double least_device_ns_;
  double most_device_ns_;
  double least_wall_ns_ = INFINITY;
  double most_wall_ns_ = 0;
  double least_busy_ns_ = INFINITY;  ///< What is left of a wall time that the device must explain.
};

}  // namespace

void require_within_call(const Timing& timing, uint64_t operations, double resolution_ns) {
  constexpr double drift = 1.02;  // Between two sound clocks.
  const auto count = static_cast<double>(operations);
  if ((timing.time_ns - resolution_ns) * count <= drift * to_ns(timing.cost)) return;
  throw Unsupported("it gave " + time_text(timing.time_ns * count) +
                    " for a call that the wall clock puts at " + time_text(to_ns(timing.cost)));
}

bool fills_call(const Timing& timing, uint64_t operations) {
  return widest_ratio * timing.time_ns * static_cast<double>(operations) >= to_ns(timing.cost);
}

void require_wall_agrees(double time_ns, double resolution_ns, const WallCheck& check) {
  Readings readings(time_ns, resolution_ns);
  Duration spent{};
  uint64_t batch = 1;
  for (int tries = 1;; ++tries) {
    const Timing single = check.by_wall(1);
    spent += single.cost;
    readings.add_wall(single, 1, !check.in_batch);
    // A delay does not grow with the batch, and a timer's error does.
    if (check.in_batch && tries > single_tries && readings.is_too_short()) {
      batch = std::min(4 * batch, largest_batch);
      const Timing batched = check.in_batch(batch);
      spent += batched.cost;
      const bool is_long = batched.cost >= longest_batch;
      readings.add_wall(batched, batch, is_long || batch == largest_batch);
      if (is_long) batch = std::max<uint64_t>(batch / 4, 1);
    }
    if (!readings.is_too_short() && !readings.is_too_long()) return;
    if (tries >= fewest_tries && spent >= least_patience)
      throw Unsupported(readings.contradiction());
    // The load, or the card's clock, may have changed since the samples.
    const Timing again = check.by_device(1);
    spent += again.cost;
    readings.add_device(again);
  }
}

}  // namespace assay::host
