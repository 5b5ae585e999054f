#include "host/run/worker_pool.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "host/run/interrupt.hpp"
#include "host/run/rank_group.hpp"

namespace assay::host {
namespace {

void keep_last(std::vector<Reading>& readings) {
  if (!readings.empty()) readings.erase(readings.begin(), readings.end() - 1);
}

/// The case's own, and then each other one that its ranks have on this machine.
std::vector<WatchedDevice> devices_of(const PlannedCase& planned) {
  std::vector<WatchedDevice> devices{{planned.about.device_id(), *planned.facts}};
  if (!planned.ranks) return devices;
  for (const RankLayout::Device& each : planned.ranks->devices) {
    const std::string id = device_name(planned.about.backend, each.index);
    if (std::ranges::count(devices, id, &WatchedDevice::id) == 0)
      devices.push_back({id, *each.facts});
  }
  return devices;
}

/// A round's `sensors` are one device's. Of the others it gets what `peer` says of them: their
/// faults, warnings and errors, and their share of the energy.
void add_peer(Round& round, const std::string& device, const Round& peer) {
  if (is_fault(peer.status)) fail(round, device + ": " + peer.message);
  for (const std::string& warning : peer.warnings)
    round.warnings.push_back(fmt::format("{}: {}", device, warning));
  for (const auto& [name, rise] : peer.sensors.map()) {
    const bool counts_errors = name == "ecc_corrected" || peer.sensors["units"][name] == "errors";
    if (counts_errors && rise.is_number() && rise.real() > 0)
      round.warnings.push_back(fmt::format("{}: its {} rose by {:.0f}", device, name, rise.real()));
  }
  Value::Map metrics = round.metrics.map();
  std::erase_if(metrics, [&](const auto& metric) {
    return metric.first == "gflops_per_watt" ||
           (metric.first == "joules_per_op" && !peer.metrics.has(metric.first));
  });
  for (auto& [name, value] : metrics) {
    if (name == "joules_per_op") value = value.real() + peer.metrics[name].real();
  }
  round.metrics = std::move(metrics);
}

/// The round that its preparing and its timing make together.
Round joined(const Round& prepared, Round timed) {
  timed.started = prepared.started;
  timed.took += prepared.took;
  timed.log.insert(timed.log.begin(), prepared.log.begin(), prepared.log.end());
  return timed;
}

}  // namespace

WorkerPool::WorkerPool(const std::vector<SensorsOffer>& sensors, Duration sensor_interval)
    : sensors_(sensors, sensor_interval) {}

WorkerPool::~WorkerPool() = default;

void WorkerPool::dismiss() {
  slots_.clear();
  ranks_.reset();
}

void WorkerPool::measure(const ParallelBatch& batch, uint64_t number,
                         const ParallelBatchObserver& ended, const WhileWaiting& while_waiting) {
  std::map<size_t, Round> untold;
  for (size_t place = 0; place < batch.size(); ++place)
    untold[place] = round_for({Status::ok, ""}, batch[place]->knobs);
  const auto tell = [&](size_t place) {
    Round round = std::move(untold.extract(place).mapped());
    finish_round(*batch[place], round);
    ended(place, std::move(round));
  };
  try {
    run_batch(batch, number, while_waiting, [&](size_t place, Round round) {
      untold[place] = std::move(round);
      if (!is_fault(untold[place].status)) return;
      collect_readings(batch);
      tell(place);
    });
    if (!untold.empty()) collect_readings(batch);
  } catch (const Interrupted&) {
    // A device's errors are counted from the start of a run, so the resumed one would miss these.
    collect_readings(batch);
    for (auto& [place, round] : untold) {
      add_all_readings(*batch[place], round);
      if (is_fault(round.status)) ended(place, std::move(round));
    }
    throw;
  }
  for (size_t place = 0; place < batch.size(); ++place) {
    if (untold.contains(place)) {
      tell(place);
    } else {
      forget_readings(*batch[place]);
    }
  }
}

void WorkerPool::run_batch(const ParallelBatch& batch, uint64_t number,
                           const WhileWaiting& while_waiting, const ParallelBatchObserver& heard) {
  if (batch.front()->ranks) return heard(0, run_collective(*batch.front(), number, while_waiting));
  std::vector<WorkerRequest> requests;
  std::vector<int> workers;
  for (const PlannedCase* each : batch) {
    requests.push_back(
        assign(batch.size() > 1 ? CaseTask::prepare : CaseTask::measure, *each, number));
    workers.push_back(requests.back().worker->process_id());
  }
  watch(std::move(workers), batch);

  std::vector<WorkerRequest> timings;
  std::vector<std::pair<size_t, Round>> prepared;
  const auto hear_first = [&](size_t place, Round round) {
    if (batch.size() == 1 || round.status != Status::ok) return heard(place, std::move(round));
    timings.push_back({requests[place].worker, TimePrepared{}, requests[place].step_limit});
    prepared.emplace_back(place, std::move(round));
  };
  const auto hear_timing = [&](size_t index, Round round) {
    heard(prepared[index].first, joined(prepared[index].second, std::move(round)));
  };
  run_requests(requests, hear_first, while_waiting);
  if (!timings.empty()) run_requests(timings, hear_timing, while_waiting);
}

Round WorkerPool::run_collective(const PlannedCase& planned, uint64_t number,
                                 const WhileWaiting& while_waiting) {
  try {
    if (!ranks_ || !ranks_->serves(planned)) {
      dismiss();
      ranks_ = std::make_unique<RankGroup>(planned);
    }
  } catch (const Error& error) {
    return round_for({status_for(error), error.what()}, {});
  }
  watch(ranks_->workers(), {&planned});
  return ranks_->measure(planned, number, while_waiting);
}

void WorkerPool::watch(std::vector<int> workers, const ParallelBatch& batch) {
  workers.insert(workers.begin(), other_workers_.begin(), other_workers_.end());
  if (std::exchange(watched_workers_, workers) != workers) collect_readings(batch);
}

Round WorkerPool::measure(const PlannedCase& planned) {
  Round measured;
  measure({&planned}, 0, [&](size_t /*place*/, Round round) { measured = std::move(round); });
  return measured;
}

std::variant<Value, Round> WorkerPool::knobs_offered(const PlannedCase& planned) {
  Round round = run_request(assign(CaseTask::list_knobs, planned));
  if (round.status == Status::ok) return round.knobs;
  if (is_fault(round.status)) dismiss(planned);
  return round;
}

Worker& WorkerPool::worker_for(const PlannedCase& planned) {
  ranks_.reset();
  Slot& slot = slots_[planned.about.device_id()];
  if (!slot.worker || slot.threads != planned.threads ||
      slot.runtime_users != runtime_users(planned)) {
    slot.worker.emplace(Words{}, runtime_of(planned));
  }
  slot.threads = planned.threads;
  slot.runtime_users = runtime_users(planned);
  return *slot.worker;
}

std::vector<Worker*> WorkerPool::workers() {
  std::vector<Worker*> all;
  for (auto& [device, slot] : slots_) {
    if (slot.worker) all.push_back(&*slot.worker);
  }
  return all;
}

std::vector<Reading> WorkerPool::read_sensors(const std::vector<WatchedDevice>& devices) {
  readings_.clear();  // They would be too old to start the next round's counters.
  std::vector<int> ids;
  for (const Worker* worker : workers()) ids.push_back(worker->process_id());
  return sensors_.read(devices, ids);
}

WorkerRequest WorkerPool::assign(CaseTask task, const PlannedCase& planned, uint64_t number) {
  return {&worker_for(planned), request_for(task, planned, number), planned.settings->timeout};
}

void WorkerPool::collect_readings(const ParallelBatch& batch) {
  std::vector<WatchedDevice> devices;
  Words new_ones;
  for (const PlannedCase* each : batch) {
    for (WatchedDevice& device : devices_of(*each)) {
      if (readings_[device.id].empty()) new_ones.push_back(device.id);
      devices.push_back(std::move(device));
    }
  }
  for (Reading& each : sensors_.read(devices, watched_workers_)) {
    if (std::ranges::count(devices, each.device, &WatchedDevice::id) > 0)
      readings_[each.device].push_back(std::move(each));
  }
  for (const std::string& id : new_ones) keep_last(readings_[id]);
}

void WorkerPool::add_all_readings(const PlannedCase& planned, Round& round) {
  const std::vector<WatchedDevice> devices = devices_of(planned);
  add_readings(round, readings_[devices.front().id]);
  for (const WatchedDevice& device : std::span(devices).subspan(1)) {
    Round peer = round_for({Status::ok, ""}, {});
    peer.timed = round.timed;
    peer.samples_ns = round.samples_ns;
    add_readings(peer, readings_[device.id]);
    add_peer(round, device.id, peer);
  }
}

void WorkerPool::finish_round(const PlannedCase& planned, Round& round) {
  const std::string device = planned.about.device_id();
  add_all_readings(planned, round);
  for (const WatchedDevice& each : devices_of(planned)) keep_last(readings_[each.id]);
  sensors_.note_failure(device, round);
  if (round.knobs.is_null()) round.knobs = planned.knobs;
  if (planned.about.objective == Objective::energy && round.status == Status::ok &&
      !round.metrics.has("joules_per_op"))
    fail(round, no_energy_reading);
  // Outside a search, each case of a scored solution may be another author's code.
  const bool runs_alone = planned.about.is_scored && planned.about.stage == Stage::none;
  if (!is_fault(round.status) && !runs_alone) return;
  // Its memory or its device may be spoilt, and an error that is reported late is not the next
  // case's.
  slots_.erase(device);
  ranks_.reset();
  forget_readings(planned);
}

void WorkerPool::forget_readings(const PlannedCase& planned) {
  for (const WatchedDevice& each : devices_of(planned)) readings_.erase(each.id);
}

}  // namespace assay::host
