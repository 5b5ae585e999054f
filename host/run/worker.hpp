// A worker as its supervisor sees it.
#pragma once

#include <exception>
#include <functional>
#include <optional>

#include <assay/error.hpp>

#include "common/process.hpp"
#include "host/results/round.hpp"
#include "host/run/output_capture.hpp"
#include "host/worker/protocol.hpp"
#include "host/worker/shared_status.hpp"

namespace assay::host {

/// The worker crashed or ran out of time, and is of no more use.
struct WorkerLost : Failed {
  WorkerLost(Status how, const std::string& cause) : Failed(cause), ending(how) {}
  Status ending;
};

/// The status of a case that a request ended with this.
Status status_for(const Error& error);

inline constexpr Duration no_time_limit = std::chrono::years(100);

class Worker {
 public:
  /// With a `wrapper`, that command starts it, and what the two print goes to standard error.
  /// If a `runtime` does not start, each request is answered with that fault.
  explicit Worker(const Words& wrapper = {}, const Runtime& runtime = {});
  /// Lets an idle one close its device, and then kills it with all that it has started.
  ~Worker();

  /// Returns the answer. Throws what the worker threw, or WorkerLost, or Interrupted. `step_limit`
  /// is for each step that it writes on its shared status.
  template <class Kind>
  typename Kind::Answer ask(const Kind& request, Duration step_limit) {
    send(request, step_limit);
    return answer<typename Kind::Answer>();
  }

  /// The same in parts, to keep several workers busy. `hear` waits for at most `wait`, and
  /// returns nothing while there is no answer.
  void send(const AnyRequest& request, Duration step_limit);
  template <class Answer>
  std::optional<Answer> hear(Duration wait) {
    const auto heard = hear_value(wait);
    return heard ? std::optional(from_value<Answer>(*heard)) : std::nullopt;
  }
  template <class Answer>
  Answer answer() {
    while (true) {
      if (auto heard = hear<Answer>(patience())) return std::move(*heard);
    }
  }

  /// For the worker of a rank: who hears its part of each agreement, and then gives it the whole.
  void on_agreement(std::function<void(const Agreement&)> heard) {
    on_agreement_ = std::move(heard);
  }
  void tell(const Agreement& agreed);

  /// How long to wait for it at a time. Waking takes a core from the operation that is being timed,
  /// so it is rare.
  Duration patience() const;
  /// Until one of them, or `descriptor`, has something to be heard; for at most `wait`.
  static void wait_for_any(const std::vector<Worker*>& workers, int descriptor, Duration wait);

  SharedStatus& shared_status() { return shared_status_; }
  int process_id() const { return process_ ? process_->id() : 0; }
  /// The lines that it printed during the last request.
  Words printed() { return output_capture_.take_lines(); }

 private:
  std::optional<Value> hear_value(Duration wait);
  std::optional<WorkerMessage> next_reply();
  short awaited_events() const;
  void exchange(Duration wait);
  void watch_step();
  void send_some();
  void capture_output(Duration wait);
  [[noreturn]] void lose(Status how, const std::string& cause);
  [[noreturn]] void lose_to_crash();

  SharedStatus shared_status_;
  Descriptor channel_;
  Descriptor printed_;
  Descriptor liveness_pipe_;
  std::optional<Process> process_;
  std::exception_ptr start_failure_;
  std::string unsent_;
  std::string received_;
  OutputCapture output_capture_;
  std::function<void(const Agreement&)> on_agreement_;
  bool is_idle_ = true;
  bool is_wrapped_;
  Duration step_limit_{};
  uint64_t step_ = 0;
  Clock::time_point step_seen_;
};

}  // namespace assay::host
