// What a worker does with a case. Whatever goes wrong is in the round's status.
#pragma once

#include "host/worker/setup.hpp"

namespace assay::host {

/// Prepare, verify, warm up, measure, verify.
Round run_round(const Order& order);

/// The same in two steps, so that several devices can start their timing together.
class PreparedRound {
 public:
  explicit PreparedRound(Order order);

  const Round& so_far() const { return round_; }
  /// Once, if it is ok so far. Its log starts anew.
  Round run();

 private:
  Order order_;
  Round round_;
  std::optional<Setup> setup_;
};

/// Only asks the solution. The round's `knobs` are all that it offers.
Round list_knobs(const Order& order);

/// Has the solution compile its code into the cache, and gives the device no work.
Round compile_ahead(const Order& order);

/// Runs the operation as often as the stop rule has `iterations`, and neither times nor checks it.
Round launch_untimed(const Order& order);

}  // namespace assay::host
