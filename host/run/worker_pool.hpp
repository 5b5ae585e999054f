// The workers that measure: one for each device, kept from case to case.
#pragma once

#include <map>

#include "host/run/parallel_batches.hpp"
#include "host/run/request.hpp"
#include "host/run/sensors.hpp"

namespace assay::host {

/// Its functions throw Interrupted.
class WorkerPool {
 public:
  /// Each round gets a summary of these sensors.
  explicit WorkerPool(const std::vector<SensorsOffer>& sensors);

  /// The round `number` of each case; their timing starts once all are prepared. Whatever goes
  /// wrong is in a round's status, and that worker is then replaced.
  void measure(const ParallelBatch& parallel_batch, uint64_t number,
               const ParallelBatchObserver& ended, const WhileWaiting& while_waiting = {});
  Round measure(const PlannedCase& planned);

  /// All that the case's solution offers, as solution.h's `accept` gives them; or else the round
  /// that says why it cannot be asked.
  std::variant<Value, Round> knobs_offered(const PlannedCase& planned);

  /// So that the next round of every device has a fresh process.
  void dismiss() { slots_.clear(); }
  /// For other workers than these, which are dismissed.
  Sensors& lend_sensors();

 private:
  struct Slot {
    std::optional<uint64_t> threads;
    std::optional<Worker> worker;
  };

  /// `heard` gets each round as its worker gives it.
  void run_parallel_batch(const ParallelBatch& parallel_batch, uint64_t number,
                          const WhileWaiting& while_waiting, const ParallelBatchObserver& heard);
  WorkerRequest assign(CaseTask task, const PlannedCase& planned, uint64_t number = 0);
  void read_sensors(const ParallelBatch& parallel_batch);
  void take_stock(const PlannedCase& planned, Round& round);

  std::map<std::string, Slot> slots_;
  Sensors sensors_;
  std::vector<int> watched_workers_;  ///< Those whose devices the sensors are reading.
  /// By device. The first is from before the round, as the start of each counter.
  std::map<std::string, std::vector<Reading>> readings_;
};

}  // namespace assay::host
