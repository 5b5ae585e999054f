#include "host/run/rank_group.hpp"

#include <algorithm>
#include <random>

#include <fmt/core.h>
#include <poll.h>

#include "host/abi/facts.hpp"
#include "host/run/device_locks.hpp"
#include "host/run/header.hpp"
#include "host/run/heartbeat.hpp"
#include "host/run/interrupt.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;

/// A suite's time limit may be set for its operations, and be less than a launcher needs.
constexpr Duration least_start_limit = 30s;
/// After a fault, how long the other ranks have to tell of theirs.
constexpr Duration time_for_other_faults = 1s;
/// How much longer than a step's limit an agent may be silent.
constexpr Duration time_for_pulses = 5s;

RankTask task_of_rank(const PlannedCase& planned, uint64_t number, uint64_t rank) {
  const RankLayout& layout = *planned.ranks;
  RunCase request = request_for(CaseTask::measure, planned, number);
  const uint64_t local = rank % layout.devices.size();
  request.subject.device.index = static_cast<uint32_t>(layout.devices[local].index);
  request.subject.device.facts = Value::Map{{"threads", planned.threads.value_or(1)}};
  Assignment& assignment = request.subject.assignment;
  assignment.rank = {rank, layout.count(), local, layout.devices.size()};
  // A backend's timers and counters run the operation as often as each rank sees fit.
  assignment.method.timer = wall_timer;
  assignment.counters.reset();
  // Operations follow each other at once, as in nccl-tests.
  assignment.method.sync_after_op = false;
  if (!assignment.method.cache) assignment.method.cache = Cache::warm;
  return {std::move(request), planned.settings->timeout};
}

/// Gives a case's ranks their names.
class RankNames {
 public:
  RankNames(const PlannedCase& planned, const Words& nodes) : planned_(planned), nodes_(nodes) {}

  const std::string& node(size_t rank) const { return nodes_[rank / devices().size()]; }
  std::string device(size_t rank) const {
    return device_name(planned_.about.backend, devices()[rank % devices().size()].index);
  }

  /// "rank 1 (node2, cpu:0): "
  std::string prefix(const std::vector<size_t>& ranks) const {
    constexpr size_t most_named = 4;
    Words names;
    for (const size_t rank : std::span(ranks).first(std::min(ranks.size(), most_named)))
      names.push_back(fmt::format("rank {} ({}, {})", rank, node(rank), device(rank)));
    if (ranks.size() > most_named)
      names.push_back(fmt::format("and {} more", ranks.size() - most_named));
    return join(names) + ": ";
  }

  Value all() const {
    Value::List ranks;
    for (size_t rank = 0; rank < planned_.ranks->count(); ++rank)
      ranks.emplace_back(
          Value::Map{{"rank", rank}, {"node", node(rank)}, {"device", device(rank)}});
    return ranks;
  }

 private:
  const std::vector<RankLayout::Device>& devices() const { return planned_.ranks->devices; }

  const PlannedCase& planned_;
  const Words& nodes_;
};

std::vector<pollfd> wait_for_any_of(const std::vector<RankLink>& links) {
  std::vector<pollfd> watched;
  watched.reserve(links.size());
  for (const RankLink& link : links) watched.push_back({link.descriptor(), POLLIN, 0});
  poll(watched.data(), watched.size(), 250);
  check_interrupt();
  heartbeat();
  return watched;
}

bool all_have(const std::vector<RankState>& states, Status status) {
  return std::ranges::all_of(states, [&](const auto& each) { return each.has_status(status); });
}

/// As far as their parts of the agreement show.
bool wait_in_one_place(const std::vector<RankState>& states) {
  const std::optional<Agreement>& first = states.front().waiting;
  return first && std::ranges::all_of(states, [&](const RankState& each) {
           return !each.report && each.waiting &&
                  each.waiting->largest.size() == first->largest.size() &&
                  each.waiting->first.type() == first->first.type();
         });
}

/// Their samples are the same, as each is the slowest rank's.
Round round_of_all(const std::vector<RankState>& states, const RankNames& names) {
  Round round = states.front().report.value().round;
  std::map<std::string, std::vector<size_t>> warned;
  for (size_t rank = 0; rank < states.size(); ++rank) {
    const Round& own = states[rank].report.value().round;
    for (const std::string& warning : own.warnings) warned[warning].push_back(rank);
    Validation& all = round.validation;
    all.error_of_bound = std::max(all.error_of_bound, own.validation.error_of_bound);
    all.rms_error = std::max(all.rms_error, own.validation.rms_error);
  }
  round.warnings.clear();
  for (const auto& [warning, ranks] : warned)
    round.warnings.push_back((ranks.size() < states.size() ? names.prefix(ranks) : "") + warning);
  return round;
}

Round round_of_fault(RankFault fault, const RankNames& names) {
  Words nodes;
  for (const size_t rank : fault.ranks) add_once(nodes, names.node(rank));
  fault.round.message.insert(0, names.prefix(fault.ranks));
  fault.round.details.set("faulty_nodes", to_value(nodes));
  return std::move(fault.round);
}

}  // namespace

RankGroup::RankGroup(const PlannedCase& planned)
    : nodes_(planned.ranks->cluster.is_remote() ? planned.ranks->cluster.nodes
                                                : Words{machine_name()}),
      launch_(planned.ranks->cluster, planned.ranks->devices.size(),
              planned.solution->needs_launcher),
      links_(launch_.await_ranks(std::max(planned.settings->timeout, least_start_limit))),
      started_for_(planned) {
  if (planned.ranks->cluster.is_remote()) lock_devices(planned);
  // A runtime has a time limit of its own.
  const Runtime runtime = runtime_of(planned);
  const RankTask start{StartRank{runtime, log_level()},
                       runtime ? no_time_limit : least_start_limit};
  for (const Value& process : ask_all(start))
    workers_.push_back(static_cast<int>(process.integer()));
}

void RankGroup::lock_devices(const PlannedCase& planned) {
  const LockDevices none{
      planned.backend->table, planned.about.backend, {}, std::to_string(std::random_device()())};
  LockDevices all = none;
  for (const RankLayout::Device& device : planned.ranks->devices)
    all.devices.push_back(device.index);
  const Duration limit = std::max(planned.settings->timeout, least_start_limit);
  wait_until_free([&]() -> std::string {
    const Value::List obstacles = ask_all({all, limit});
    const auto first = std::ranges::find_if(obstacles, &Value::is_text);
    if (first == obstacles.end()) return "";
    ask_all({none, limit});  // Or two runs could each hold a node that the other waits for.
    const auto rank = static_cast<size_t>(first - obstacles.begin());
    return RankNames(planned, nodes_).node(rank) + ": " + first->text();
  });
}

Value::List RankGroup::ask_all(const RankTask& task) {
  const auto states = run(std::vector(links_.size(), task));
  if (!all_have(states, Status::ok)) {
    const RankNames names(started_for_.value(), nodes_);
    throw Failed(round_of_fault(find_rank_fault(states, task.step_limit), names).message);
  }
  Value::List answers;
  for (const RankState& state : states) answers.push_back(state.report.value().answer);
  return answers;
}

RankGroup::RankGroup(const Cluster& cluster)
    : nodes_{cluster.nodes.at(0)},
      launch_({cluster.launcher, cluster.arguments, nodes_}, 1, /*is_launcher_required=*/true),
      links_(launch_.await_ranks(least_start_limit)) {}

bool RankGroup::serves(const PlannedCase& planned) const {
  const PlannedCase& first = started_for_.value();
  return planned.ranks && planned.ranks->devices == first.ranks->devices &&
         planned.threads == first.threads && runtime_users(planned) == runtime_users(first) &&
         planned.solution->needs_launcher == first.solution->needs_launcher;
}

Round RankGroup::measure(const PlannedCase& planned, uint64_t number,
                         const WhileWaiting& while_waiting) {
  const std::string started = utc_now();
  const auto start = Clock::now();
  std::vector<RankTask> tasks;
  tasks.reserve(links_.size());
  for (size_t rank = 0; rank < links_.size(); ++rank)
    tasks.push_back(task_of_rank(planned, number, rank));
  const auto states = run(tasks, while_waiting);

  const RankNames names(planned, nodes_);
  Round round = all_have(states, Status::ok) || all_have(states, Status::skipped)
                    ? round_of_all(states, names)
                    : round_of_fault(find_rank_fault(states, planned.settings->timeout), names);
  if (planned.settings->counters) round.warnings.emplace_back("no counters: it is a collective");
  round.details.set("ranks", names.all());
  round.started = started;
  round.took = Clock::now() - start;
  return round;
}

Value RankGroup::list_devices(const BackendOffer& backend, Duration limit) {
  const auto states = run({{ListDevices{backend.table}, limit}});
  if (states.front().has_status(Status::ok)) return states.front().report.value().answer;
  throw_for(states.front().has_status(Status::skipped) ? ASSAY_UNAVAILABLE : ASSAY_FAILED,
            nodes_.front() + ": " + find_rank_fault(states, limit).round.message);
}

std::vector<RankState> RankGroup::run(const std::vector<RankTask>& tasks,
                                      const WhileWaiting& while_waiting) {
  for (size_t rank = 0; rank < links_.size(); ++rank) links_[rank].send<ToRank>(tasks[rank]);
  std::vector<RankState> states(links_.size());
  const Duration longest_silence = tasks.front().step_limit + time_for_pulses;
  const auto is_lost = [&](const RankState& each) {
    return each.report ? is_fault(each.report->round.status) : each.silent_for > longest_silence;
  };
  const auto is_busy = [](const RankState& each) { return !each.report && !each.waiting; };
  auto last_sound = Clock::now();
  auto drawn = last_sound;
  for (auto now = last_sound; now - last_sound < time_for_other_faults;) {
    const std::vector<pollfd> watched = wait_for_any_of(links_);
    const auto before = std::exchange(now, Clock::now());
    for (size_t rank = 0; rank < states.size(); ++rank) {
      RankState& state = states[rank];
      state.silent_for += now - before;
      if (watched[rank].revents != 0 || !links_[rank].is_open()) hear(rank, state);
    }
    if (std::ranges::none_of(states, is_lost)) last_sound = now;
    if (std::ranges::none_of(states, is_busy)) {
      if (!wait_in_one_place(states)) break;
      settle(states);
    }
    if (while_waiting && now - drawn > 250ms) {
      while_waiting();
      drawn = now;
    }
  }
  return states;
}

void RankGroup::hear(size_t rank, RankState& state) {
  const auto end_with = [&](RankReport report) {
    state.report = std::move(report);
    state.arrival = reports_++;
  };
  while (auto message = links_[rank].receive<FromRank>()) {
    state.silent_for = {};
    if (auto* agreement = std::get_if<Agreement>(&*message)) state.waiting = std::move(*agreement);
    if (auto* report = std::get_if<RankReport>(&*message)) end_with(std::move(*report));
    if (const auto* pulse = std::get_if<RankPulse>(&*message)) state.pulse = *pulse;
    if (const auto* entry = std::get_if<LogEntry>(&*message))
      log(entry->level, fmt::format("rank {}: {}", rank, entry->text));
  }
  if (!links_[rank].is_open() && !state.report)
    end_with({round_for({Status::crashed, "its agent was killed, or its node went down"}, {})});
}

void RankGroup::settle(std::vector<RankState>& states) const {
  Agreement agreed = states.front().waiting.value();
  for (RankState& state : states) {
    const std::vector<double>& own = state.waiting.value().largest;
    for (size_t at = 0; at < own.size(); ++at)
      agreed.largest[at] = std::max(agreed.largest[at], own[at]);
    state.waiting.reset();
  }
  for (const RankLink& link : links_) link.send<ToRank>(agreed);
}

}  // namespace assay::host
