#include "host/run/rank_agent.hpp"

#include <algorithm>
#include <cstdlib>
#include <ctime>

#include <fcntl.h>
#include <unistd.h>

#include "common/files.hpp"
#include "host/run/device_locks.hpp"
#include "host/run/rank_link.hpp"
#include "host/run/request.hpp"
#include "host/system/files.hpp"
#include "host/system/platform.hpp"
#include "host/system/tcp.hpp"

namespace assay::host {
namespace {

/// An address that this machine has too leads here, as that of a bridge for containers does.
Words addresses_of_supervisor(Words listed) {
  const Words own = network_addresses();
  std::erase_if(listed, [&](const std::string& address) { return contains(own, address); });
  return listed.empty() ? Words{loopback_address} : listed;
}

RankLink greet_supervisor(const std::string& node) {
  const Words contact = split(environment(rank_contact_variable).value_or(""), ',');
  if (contact.size() < 2)
    throw Failed(std::string("the launcher did not pass on ") + rank_contact_variable);
  unsetenv(rank_contact_variable);
  RankLink link(connect_tcp(addresses_of_supervisor({contact.begin() + 2, contact.end()}),
                            static_cast<uint16_t>(std::atoi(contact[1].c_str())),
                            std::chrono::seconds(20)));
  const std::string& secret = contact[0];
  link.send<FromRank>(RankHello{secret.substr(0, half_of_rank_secret), node});
  const auto deadline = Clock::now() + std::chrono::minutes(1);
  std::optional<ToRank> answer;
  while (!(answer = link.receive<ToRank>()) && link.is_open() && Clock::now() < deadline)
    Worker::wait_for_any({}, link.descriptor(), std::chrono::seconds(1));
  const auto* hello = answer ? std::get_if<RankHello>(&*answer) : nullptr;
  if (hello == nullptr || secret.substr(0, half_of_rank_secret) + hello->secret != secret)
    throw Failed("what listens on port " + contact[1] + " is not the run that started this rank");
  return link;
}

/// A launcher may leave its process a socket, with a number that a worker uses for something else.
void move_launcher_socket() {
  constexpr const char* variable = "PMI_FD";
  const auto number = environment(variable);
  if (!number) return;
  const int moved = fcntl(std::atoi(number->c_str()), F_DUPFD, liveness_descriptor + 1);
  if (moved >= 0) setenv(variable, std::to_string(moved).c_str(), 1);
}

/// Tells a rank that hangs from those that wait for it, as libraries wait by polling.
class IdleWatch {
 public:
  explicit IdleWatch(int process) { clock_getcpuclockid(process, &clock_); }

  Duration look() {
    timespec spent{};
    clock_gettime(clock_, &spent);
    const Duration used = std::chrono::seconds(spent.tv_sec) + Duration(spent.tv_nsec);
    const auto now = Clock::now();
    // A library's own threads wake now and then.
    if (1000 * (used - std::exchange(used_, used)) > now - std::exchange(looked_, now)) busy_ = now;
    return now - busy_;
  }
  Clock::time_point looked() const { return looked_; }

 private:
  clockid_t clock_ = CLOCK_MONOTONIC;
  Duration used_{};
  Clock::time_point looked_ = Clock::now();
  Clock::time_point busy_ = looked_;
};

/// A device that cannot be listed needs no lock: its case will fail, and say why.
Value::List devices_or_none(const TableAddress& backend, Duration limit) {
  try {
    return Worker().ask(ListDevices{backend}, limit).list();
  } catch (const Error&) {
    return {};
  }
}

class RankAgent {
 public:
  explicit RankAgent(const std::string& node) : link_(greet_supervisor(node)) {
    redirect_log([this](LogLevel level, std::string_view text) {
      if (logs(level)) link_.send<FromRank>(LogEntry{level, std::string(text)});
    });
  }
  RankAgent(const RankAgent&) = delete;
  RankAgent& operator=(const RankAgent&) = delete;
  ~RankAgent() { redirect_log({}); }

  void serve() {
    while (link_.is_open()) {
      const auto message = link_.receive<ToRank>();
      if (const auto* task = message ? std::get_if<RankTask>(&*message) : nullptr) {
        link_.send<FromRank>(report_on(*task));
      } else if (link_.is_open()) {
        Worker::wait_for_any({}, link_.descriptor(), std::chrono::hours(1));
      }
    }
  }

 private:
  RankReport report_on(const RankTask& task) {
    try {
      return std::visit([&](const auto& asked) { return carry_out(asked, task.step_limit); },
                        task.request);
    } catch (const Error& error) {
      return {round_for({status_for(error), error.what()}, {})};
    }
  }

  RankReport carry_out(const StartRank& asked, Duration /*step_limit*/) {
    set_log_level(asked.level);
    Worker& worker = worker_.emplace(Words{}, asked.runtime);
    worker.on_agreement([this](const Agreement& own) { link_.send<FromRank>(own); });
    return {{}, worker.process_id()};
  }

  static RankReport carry_out(const ListDevices& asked, Duration step_limit) {
    return {{}, Worker().ask(asked, step_limit)};
  }

  RankReport carry_out(const LockDevices& asked, Duration step_limit) {
    locks_ = {};
    if (!leadership_) leadership_ = try_machine_lock(lock_name(asked.group));
    if (!leadership_) return {};
    if (!devices_) devices_ = devices_or_none(asked.backend, step_limit);
    for (const uint64_t index : asked.devices) {
      if (index < devices_->size())
        locks_.want(device_name(asked.backend_name, index), (*devices_)[index]);
    }
    return {{}, locks_.try_take() ? Value() : Value(locks_.obstacle())};
  }

  RankReport carry_out(const RunCase& asked, Duration step_limit) {
    Worker& worker = worker_.value();
    worker.shared_status().clear_samples();
    worker.send(asked, step_limit);
    for (IdleWatch watch(worker.process_id()); link_.is_open();) {
      Worker::wait_for_any({&worker}, link_.descriptor(), worker.patience());
      while (const auto message = link_.receive<ToRank>())
        worker.tell(std::get<Agreement>(*message));
      if (auto round = hear_round(worker)) return {std::move(*round)};
      if (Clock::now() - watch.looked() >= worker.patience())
        link_.send<FromRank>(RankPulse{worker.shared_status().step(), watch.look()});
    }
    return {};
  }

  RankLink link_;
  std::optional<Descriptor> leadership_;  ///< Held by the agent that takes this machine's locks.
  std::optional<Value::List> devices_;
  DeviceLocks locks_;
  std::optional<Worker> worker_;
};

}  // namespace

void serve_rank(const std::string& node) {
  set_process_name("assay rank");
  move_launcher_socket();
  RankAgent(node).serve();
}

}  // namespace assay::host
