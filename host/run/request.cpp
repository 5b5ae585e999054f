#include "host/run/request.hpp"

#include <algorithm>
#include <random>

#include "host/measure/rounds.hpp"

namespace assay::host {
namespace {

/// One for the whole run, so that a problem's cases can share a slow reference's answers.
uint64_t drawn_seed() {
  static const uint64_t seed = std::random_device()();
  return seed;
}

}  // namespace

CaseOnDevice on_its_device(const PlannedCase& planned, uint64_t round) {
  const Settings& settings = *planned.settings;
  Assignment assignment{
      .params = planned.about.params,
      .knobs = planned.knobs,
      .method = settings.method,
      .seed = settings.seed,
      .verify = settings.verify,
      .track_memory = settings.track_memory,
      .max_workspace_bytes = settings.max_workspace_bytes,
      .counters = settings.counters,
      .is_defined = planned.solution->is_defined(),
      .skip_unavailable = settings.skip_unavailable,
      .round = round,
      .check_seed = settings.draws_check_seed ? drawn_seed() : settings.check_seed,
      .rms_tolerance = planned.rms_tolerance};
  if (settings.shares_rule) {
    assignment.method.stop = share_of(settings.method.stop, planned.about.rounds, round);
    if (round > 0) assignment.counters.reset();
  }
  DeviceAddress device{planned.backend->table,
                       static_cast<uint32_t>(planned.about.device.value_or(0)), *planned.facts};
  if (planned.threads) device.facts.set("threads", *planned.threads);
  return {device, planned.workload->table, planned.solution->table, assignment};
}

Runtime runtime_of(const PlannedCase& planned) {
  const Runtime& of_workload = planned.workload->runtime;
  Runtime runtime = planned.solution->runtime ? planned.solution->runtime : of_workload;
  if (runtime.command != of_workload.command) return runtime;
  for (const std::string& name : of_workload.preload) add_once(runtime.preload, name);
  return runtime;
}

RuntimeUsers runtime_users(const PlannedCase& planned) {
  if (planned.solution->runtime) return {planned.workload, planned.solution};
  return {planned.workload->runtime ? planned.workload : nullptr, nullptr};
}

Round round_for(const Verdict& verdict, const Value& knobs) {
  Round round;
  round.started = utc_now();
  round.status = verdict.status;
  round.message = verdict.message;
  round.knobs = knobs;
  return round;
}

std::optional<Round> hear_round(Worker& worker) {
  Round round;
  try {
    auto answer = worker.hear<Round>({});
    if (!answer) return std::nullopt;
    round = std::move(*answer);
  } catch (const Error& error) {
    round = round_for({status_for(error), error.what()}, {});
    round.samples_ns = worker.shared_status().samples_ns();
  }
  for (const std::string& line : worker.printed()) round.log.push_back({LogLevel::normal, line});
  return round;
}

void run_requests(const std::vector<WorkerRequest>& requests,
                  const std::function<void(size_t, Round)>& heard,
                  const WhileWaiting& while_waiting) {
  const std::string started = utc_now();
  const auto start = Clock::now();
  std::vector<Worker*> busy;
  for (const WorkerRequest& request : requests) {
    request.worker->shared_status().clear_samples();
    request.worker->send(request.message, request.step_limit);
    busy.push_back(request.worker);
  }
  while (!busy.empty()) {
    Worker::wait_for_any(busy, -1, busy.front()->patience());
    for (size_t index = 0; index < requests.size(); ++index) {
      Worker* worker = requests[index].worker;
      auto round = std::ranges::count(busy, worker) > 0 ? hear_round(*worker) : std::nullopt;
      if (!round) continue;
      round->started = started;
      round->took = Clock::now() - start;
      std::erase(busy, worker);
      heard(index, std::move(*round));
    }
    if (!busy.empty() && while_waiting) while_waiting();
  }
}

Round run_request(const WorkerRequest& request) {
  Round answer;
  run_requests({request}, [&](size_t /*place*/, Round round) { answer = std::move(round); });
  return answer;
}

}  // namespace assay::host
