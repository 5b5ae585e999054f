#include "host/run/crew.hpp"

#include "host/system/record.hpp"
#include "host/worker/protocol.hpp"

namespace assay::host {

Value request_for(const char* task, const PlannedCase& planned) {
  const Settings& settings = *planned.settings;
  RoundRequest request{.backend = planned.backend->table,
                       .device = static_cast<uint32_t>(planned.about.device.value_or(0)),
                       .facts = *planned.facts,
                       .workload = planned.workload->table,
                       .solution = planned.solution->table,
                       .assignment = {.params = planned.about.params,
                                      .knobs = planned.knobs,
                                      .method = settings.method,
                                      .seed = settings.seed,
                                      .verify = settings.verify,
                                      .track_memory = settings.track_memory,
                                      .max_workspace_bytes = settings.max_workspace_bytes,
                                      .counters = settings.counters,
                                      .is_defined = planned.solution->is_defined()}};
  if (planned.threads) request.facts.set("threads", *planned.threads);
  Value message = to_value(request);
  message.set("do", task);
  return message;
}

Round round_for(const Verdict& verdict, const Value& knobs) {
  Round round;
  round.started = utc_now();
  round.status = verdict.status;
  round.message = verdict.message;
  round.knobs = knobs;
  return round;
}

Round ask_for_round(Worker& worker, const Value& request, Duration step_limit,
                    const std::function<void()>& while_waiting) {
  const std::string started = utc_now();
  const auto start = Clock::now();
  worker.slate().clear_samples();
  Round round;
  try {
    round = from_value<Round>(worker.ask(request, step_limit, while_waiting));
  } catch (const Error& error) {
    round = round_for({status_for(error), error.what()}, {});
    round.samples_ns = worker.slate().samples_ns();
  }
  round.started = started;
  round.took = Clock::now() - start;
  for (const std::string& line : worker.printed()) round.log.push_back({LogLevel::normal, line});
  return round;
}

Crew::Crew(const std::vector<SensorsOffer>& sensors)
    : sensors_(sensors, std::chrono::milliseconds(50)) {}

Round Crew::measure(const PlannedCase& planned, const std::function<void()>& while_waiting) {
  const std::string device = planned.about.device_id();
  const int worker = worker_for(planned).process_id();
  const auto read_sensors = [&] {
    // The last one before the round stays, as the start of each counter.
    if (!readings_.empty()) readings_.erase(readings_.begin(), readings_.end() - 1);
    for (Reading& each : sensors_.read({{device, *planned.facts}}, {worker}))
      readings_.push_back(std::move(each));
    std::erase_if(readings_, [&](const Reading& each) { return each.device != device; });
  };
  if (std::exchange(watched_worker_, worker) != worker) read_sensors();
  Round round = ask("round", planned, while_waiting);
  if (round.timed) read_sensors();
  add_readings(round, readings_);
  if (const auto& failure = sensors_.failure(); failure && round.timed)
    round.warnings.push_back(*failure);
  if (round.knobs.is_null()) round.knobs = planned.knobs;
  return round;
}

std::variant<Value, Round> Crew::knobs_offered(const PlannedCase& planned) {
  Round round = ask("knobs", planned, {});
  if (round.status == Status::ok) return round.knobs;
  return round;
}

Worker& Crew::worker_for(const PlannedCase& planned) {
  Post& post = posts_[planned.about.device_id()];
  if (!post.worker || post.threads != planned.threads) post.worker.emplace();
  post.threads = planned.threads;
  return *post.worker;
}

Round Crew::ask(const char* task, const PlannedCase& planned,
                const std::function<void()>& while_waiting) {
  Round round = ask_for_round(worker_for(planned), request_for(task, planned),
                              planned.settings->timeout, while_waiting);
  // Its memory or its device may be spoilt.
  if (is_fault(round.status)) posts_.erase(planned.about.device_id());
  return round;
}

}  // namespace assay::host
