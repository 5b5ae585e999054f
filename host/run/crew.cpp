#include "host/run/crew.hpp"

namespace assay::host {
namespace {

void keep_last(std::vector<Reading>& readings) {
  if (!readings.empty()) readings.erase(readings.begin(), readings.end() - 1);
}

/// Times those that the `errands` have prepared, and puts what follows into their rounds.
void time_together(const std::vector<Errand>& errands, std::vector<Round>& rounds,
                   const WhileWaiting& while_waiting) {
  std::vector<Errand> ready;
  std::vector<Round*> begun;
  for (size_t index = 0; index < errands.size(); ++index) {
    if (rounds[index].status != Status::ok) continue;
    ready.push_back({errands[index].worker, Value::Map{{"do", "time"}}, errands[index].step_limit});
    begun.push_back(&rounds[index]);
  }
  std::vector<Round> timed = run_errands(ready, while_waiting);
  for (size_t index = 0; index < timed.size(); ++index) {
    const Round before = std::exchange(*begun[index], std::move(timed[index]));
    Round& round = *begun[index];
    round.started = before.started;
    round.took += before.took;
    round.log.insert(round.log.begin(), before.log.begin(), before.log.end());
  }
}

}  // namespace

Crew::Crew(const std::vector<SensorsOffer>& sensors)
    : sensors_(sensors, std::chrono::milliseconds(50)) {}

std::vector<Round> Crew::measure(const Wave& wave, const WhileWaiting& while_waiting) {
  std::vector<Errand> errands;
  std::vector<int> workers;
  for (const PlannedCase* each : wave) {
    errands.push_back(errand_for(wave.size() > 1 ? "prepare" : "round", *each));
    workers.push_back(errands.back().worker->process_id());
  }
  if (std::exchange(watched_workers_, workers) != workers) read_sensors(wave);

  std::vector<Round> rounds = run_errands(errands, while_waiting);
  if (wave.size() > 1) time_together(errands, rounds, while_waiting);
  read_sensors(wave);
  for (size_t index = 0; index < wave.size(); ++index) take_stock(*wave[index], rounds[index]);
  return rounds;
}

std::variant<Value, Round> Crew::knobs_offered(const PlannedCase& planned) {
  Round round = std::move(run_errands({errand_for("knobs", planned)}).front());
  if (round.status == Status::ok) return round.knobs;
  if (is_fault(round.status)) posts_.erase(planned.about.device_id());
  return round;
}

Sensors& Crew::lend_sensors() {
  dismiss();
  readings_.clear();
  return sensors_;
}

Errand Crew::errand_for(const char* task, const PlannedCase& planned) {
  Post& post = posts_[planned.about.device_id()];
  if (!post.worker || post.threads != planned.threads) post.worker.emplace();
  post.threads = planned.threads;
  return {&*post.worker, request_for(task, planned), planned.settings->timeout};
}

void Crew::read_sensors(const Wave& wave) {
  std::vector<WatchedDevice> devices;
  Words new_ones;
  for (const PlannedCase* each : wave) {
    const std::string& id =
        devices.emplace_back(WatchedDevice{each->about.device_id(), *each->facts}).id;
    if (readings_[id].empty()) new_ones.push_back(id);
  }
  for (Reading& each : sensors_.read(devices, watched_workers_)) {
    if (std::ranges::count(devices, each.device, &WatchedDevice::id) > 0)
      readings_[each.device].push_back(std::move(each));
  }
  for (const std::string& id : new_ones) keep_last(readings_[id]);
}

void Crew::take_stock(const PlannedCase& planned, Round& round) {
  const std::string device = planned.about.device_id();
  add_readings(round, readings_[device]);
  keep_last(readings_[device]);
  if (const auto& failure = sensors_.failure(); failure && round.timed)
    round.warnings.push_back(*failure);
  if (round.knobs.is_null()) round.knobs = planned.knobs;
  if (!is_fault(round.status)) return;
  // Its memory or its device may be spoilt, and an error that is reported late is not the next
  // case's.
  posts_.erase(device);
  readings_.erase(device);
}

}  // namespace assay::host
