#include "host/verify/lockstep.hpp"

namespace assay::host {

Lockstep& lockstep() {
  static Lockstep state;
  return state;
}

void wait_for_ranks() {
  if (is_rank()) lockstep().agree({});
}

Clock::time_point agreed_now() {
  if (!is_rank()) return Clock::now();
  const Agreement agreed = lockstep().agree({.first = to_value(Clock::now().time_since_epoch())});
  return Clock::time_point(from_value<Duration>(agreed.first));
}

Timing slowest(const Timing& own) {
  if (!is_rank()) return own;
  const auto most = lockstep().agree({{own.time_ns, own.enqueue_ns, to_ns(own.cost)}}).largest;
  return {most.at(0), most.at(1), from_ns(most.at(2))};
}

}  // namespace assay::host
