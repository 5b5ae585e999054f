// What passes between the supervisor and a worker. The supervisor sends one request at a time; the
// worker sends any number of log messages, and then an answer or a refusal. The worker of a rank
// also sends its part of each agreement, and waits for the whole.
#pragma once

#include <optional>
#include <string>

#include <assay/value.hpp>

#include "host/verify/lockstep.hpp"
#include "host/worker/requests.hpp"

namespace assay::host {

/// The descriptors that a worker starts with. Its standard output and error lead to the supervisor.
inline constexpr int channel_descriptor = 3;
inline constexpr int shared_status_descriptor = 4;
inline constexpr int liveness_descriptor = 5;

/// Holds the log level, for a worker that a wrapper starts: not every one passes arguments on.
inline constexpr const char* wrapped_worker_variable = "ASSAY_WRAPPED_WORKER";

struct Answered {
  Value answer;  ///< Of the request's type `Answer`.
  ASSAY_FIELDS(answer)
};

struct Refused {
  assay_status status = ASSAY_FAILED;
  std::string cause;
  ASSAY_FIELDS(status, cause)
};

using WorkerMessage = std::variant<LogEntry, Answered, Refused, Agreement>;

/// An AnyRequest, a WorkerMessage or a Value as it is sent: its length, then the packed value.
template <class Message>
std::string frame(const Message& message);

/// Takes the first message from `received`, if all of it is there. Throws Failed for garbage.
template <class Message>
std::optional<Message> take_message(std::string& received);

}  // namespace assay::host
