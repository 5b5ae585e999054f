// The workers that measure: one for each device, kept from case to case.
#pragma once

#include <map>

#include "host/plan/plan.hpp"
#include "host/run/sensors.hpp"

namespace assay::host {

/// What a worker is asked, to do `task` for a case.
Value request_for(const char* task, const PlannedCase& planned);

/// The round of a case that is not run.
Round round_for(const Verdict& verdict, const Value& knobs);

/// Its functions throw Interrupted.
class Crew {
 public:
  /// Each round gets a summary of these sensors.
  explicit Crew(const std::vector<SensorsOffer>& sensors);

  /// Whatever goes wrong is in the round's status, and that worker is then replaced.
  Round measure(const PlannedCase& planned, const std::function<void()>& while_waiting = {});

  /// All that the case's solution offers, as solution.h's `accept` gives them; or else the round
  /// that says why it cannot be asked.
  std::variant<Value, Round> knobs_offered(const PlannedCase& planned);

  /// So that the next round of every device has a fresh process.
  void dismiss() { posts_.clear(); }

 private:
  struct Post {
    std::optional<uint64_t> threads;
    std::optional<Worker> worker;
  };

  Worker& worker_for(const PlannedCase& planned);
  Round ask(const char* task, const PlannedCase& planned,
            const std::function<void()>& while_waiting);

  std::map<std::string, Post> posts_;
  Sensors sensors_;
  int watched_worker_ = 0;  ///< The one whose device the sensors are reading.
  std::vector<Reading> readings_;
};

/// One request that is answered with a round, or that loses the worker. Throws Interrupted.
Round ask_for_round(Worker& worker, const Value& request, Duration step_limit,
                    const std::function<void()>& while_waiting = {});

}  // namespace assay::host
