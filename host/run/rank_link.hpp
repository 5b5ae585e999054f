// The connection between the supervisor and the agent of one rank, and what passes over it.
//
// The agent says hello, and the supervisor answers in kind. Each gives half of a secret, as the
// agent runs what it is told to and the supervisor believes what it hears. The supervisor then
// sends one task at a time, which the agent ends with a report. In between, the agent sends pulses
// and log messages, and both pass agreements on.
#pragma once

#include <variant>

#include "common/descriptor.hpp"
#include "host/results/round.hpp"
#include "host/verify/lockstep.hpp"
#include "host/worker/requests.hpp"

namespace assay::host {

/// Tells an agent where the supervisor is: a secret, a port and addresses, with commas between.
inline constexpr const char* rank_contact_variable = "ASSAY_RANK_CONTACT";

inline constexpr size_t half_of_rank_secret = 32;

struct RankHello {
  std::string secret;
  std::string node;
  ASSAY_FIELDS(secret, node)
};

/// The report gives the id of the worker's process.
struct StartRank {
  Runtime runtime;
  LogLevel level = LogLevel::normal;
  ASSAY_FIELDS(runtime, level)
};

/// Of the agents that share a machine, one takes the locks for all, and keeps them until it ends or
/// is asked for none. The report says what is in the way, if anything is.
struct LockDevices {
  TableAddress backend;
  std::string backend_name;
  std::vector<uint64_t> devices;
  std::string group;  ///< The same for these ranks, and for no others.
  ASSAY_FIELDS(backend, backend_name, devices, group)
};

struct RankTask {
  std::variant<StartRank, ListDevices, LockDevices, RunCase> request;
  Duration step_limit{};
  ASSAY_FIELDS(request, step_limit)
};

struct RankPulse {
  std::string step;
  Duration idle_for{};  ///< Since its worker last used the processor.
  ASSAY_FIELDS(step, idle_for)
};

struct RankReport {
  Round round;     ///< Of a task that runs no case, only the status and the message.
  Value answer{};  ///< Of such a task.
  ASSAY_FIELDS(round, answer)
};

using ToRank = std::variant<RankTask, Agreement, RankHello>;
using FromRank = std::variant<RankHello, RankPulse, RankReport, LogEntry, Agreement>;

/// It closes once the other side has, or has sent what is no message.
class RankLink {
 public:
  RankLink() = default;
  explicit RankLink(Descriptor socket) : socket_(std::move(socket)) {}

  bool is_open() const { return socket_.is_open(); }
  int descriptor() const { return socket_.get(); }
  size_t unread_bytes() const { return received_.size(); }

  /// Of a ToRank or a FromRank. A failure shows when the link is next read.
  template <class Message>
  void send(const Message& message) const;
  /// Nothing if no whole one has come. It does not wait.
  template <class Message>
  std::optional<Message> receive();

 private:
  Descriptor socket_;
  std::string received_;
};

}  // namespace assay::host
