// The workers of runs, loads and soaks: one for each device, or else the ranks of a collective; and
// one that reads the sensors.
#pragma once

#include <map>
#include <memory>

#include "host/run/parallel_batches.hpp"
#include "host/run/request.hpp"
#include "host/run/sensors.hpp"

namespace assay::host {

inline constexpr Duration usual_sensor_interval = std::chrono::milliseconds(50);

class RankGroup;

/// Its functions throw Interrupted.
class WorkerPool {
 public:
  /// Each round gets a summary of these sensors.
  explicit WorkerPool(const std::vector<SensorsOffer>& sensors,
                      Duration sensor_interval = usual_sensor_interval);
  ~WorkerPool();

  /// The round `number` of each case; their timing starts once all are prepared. Whatever goes
  /// wrong is in a round's status, and that worker is then replaced.
  void measure(const ParallelBatch& batch, uint64_t number, const ParallelBatchObserver& ended,
               const WhileWaiting& while_waiting = {});
  Round measure(const PlannedCase& planned);

  /// All that the case's solution offers, as solution.h's `accept` gives them; or else the round
  /// that says why it cannot be asked.
  std::variant<Value, Round> knobs_offered(const PlannedCase& planned);

  /// The worker of the case's device. It is kept from case to case, until it is dismissed or a case
  /// has another count of threads or other `runtime_users`.
  Worker& worker_for(const PlannedCase& planned);
  std::vector<Worker*> workers();
  /// So that the next round of every device has a fresh process.
  void dismiss();
  void dismiss(const PlannedCase& planned) { slots_.erase(planned.about.device_id()); }

  /// Processes that also use the devices, of which the sensors are not to warn.
  void set_other_workers(std::vector<int> ids) { other_workers_ = std::move(ids); }

  /// For a load, which sums the readings up itself: those since the last call.
  std::vector<Reading> read_sensors(const std::vector<WatchedDevice>& devices);
  const Sensors& sensors() const { return sensors_; }

 private:
  struct Slot {
    std::optional<uint64_t> threads;
    RuntimeUsers runtime_users;
    std::optional<Worker> worker;
  };

  /// `heard` gets each round as its worker gives it.
  void run_batch(const ParallelBatch& batch, uint64_t number, const WhileWaiting& while_waiting,
                 const ParallelBatchObserver& heard);
  Round run_collective(const PlannedCase& planned, uint64_t number,
                       const WhileWaiting& while_waiting);
  /// Has the sensors take them, and the other workers, for ours.
  void watch(std::vector<int> workers, const ParallelBatch& batch);
  WorkerRequest assign(CaseTask task, const PlannedCase& planned, uint64_t number = 0);
  void collect_readings(const ParallelBatch& batch);
  void add_all_readings(const PlannedCase& planned, Round& round);
  void finish_round(const PlannedCase& planned, Round& round);
  void forget_readings(const PlannedCase& planned);

  std::map<std::string, Slot> slots_;
  std::unique_ptr<RankGroup> ranks_;
  Sensors sensors_;
  std::vector<int> other_workers_;
  std::vector<int> watched_workers_;  ///< Those whose devices the sensors are reading.
  /// By device. The first is from before the round, as the start of each counter.
  std::map<std::string, std::vector<Reading>> readings_;
};

}  // namespace assay::host
