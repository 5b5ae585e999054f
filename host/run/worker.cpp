#include "host/run/worker.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "host/run/heartbeat.hpp"
#include "host/run/interrupt.hpp"
#include "host/run/warm_process.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/log.hpp"
#include "host/system/platform.hpp"
#include "host/system/record.hpp"
#include "host/system/standard_paths.hpp"
#include "host/worker/protocol.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;

int in_milliseconds(Duration time) {
  return static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(time).count());
}

}  // namespace

Status status_for(const Error& error) {
  const auto* lost = dynamic_cast<const WorkerLost*>(&error);
  return lost != nullptr ? lost->ending : status_for(error.status());
}

Worker::Worker(const Words& wrapper, const Runtime& runtime) : is_wrapped_(!wrapper.empty()) {
  auto [near_end, far_end] = make_socket_pair();
  channel_ = std::move(near_end);
  Pipe printed = make_pipe();
  Pipe liveness_pipe = make_pipe();
  const int output = is_wrapped_ ? STDERR_FILENO : printed.writer.get();
  CommandLine command;
  command.descriptors = {{output, STDOUT_FILENO},
                         {output, STDERR_FILENO},
                         {far_end.get(), channel_descriptor},
                         {shared_status_.descriptor(), shared_status_descriptor},
                         {liveness_pipe.reader.get(), liveness_descriptor}};
  const std::string level = name_of(log_level());
  if (is_wrapped_) {
    // It stays in our group and keeps our input, so that a debugger can use the terminal.
    command.arguments = wrapper;
    for (const std::string& word : runtime ? command_of(runtime) : Words{executable_path()})
      command.arguments.push_back(word);
    command.descriptors.emplace_back(STDIN_FILENO, STDIN_FILENO);
    command.group = CommandLine::Group::ours;
    command.variables = {wrapped_worker_variable + ("=" + level)};
  } else {
    command.arguments = {"assay", "worker", "--log-level", level};
    command.program = running_executable();
  }
  if (runtime && !is_wrapped_) {
    std::vector<int> descriptors;
    descriptors.reserve(command.descriptors.size());
    for (const auto& [ours, theirs] : command.descriptors) descriptors.push_back(ours);
    try {
      process_.emplace(fork_from(runtime, descriptors));
    } catch (const Error&) {
      start_failure_ = std::current_exception();
      return;
    }
  } else {
    process_.emplace(std::move(command));
  }
  printed_ = std::move(printed.reader);
  liveness_pipe_ = std::move(liveness_pipe.writer);
  log(LogLevel::debug, "started worker " + std::to_string(process_->id()));
}

Worker::~Worker() {
  if (!is_idle_) return;
  shutdown(channel_.get(), SHUT_WR);
  // A profiler may take long to write what it found.
  while (is_wrapped_ && !process_->ending() && first_interrupt() == 0)
    std::this_thread::sleep_for(5ms);
  const auto deadline = Clock::now() + 2s;
  while (printed_.get() >= 0 && !process_->ending() && Clock::now() < deadline)
    capture_output(20ms);
  output_capture_.flush();
}

Duration Worker::patience() const { return std::clamp<Duration>(step_limit_ / 4, 10ms, 250ms); }

void Worker::send(const AnyRequest& request, Duration step_limit) {
  unsent_ = frame(request);
  is_idle_ = false;
  output_capture_.take_lines();
  shared_status_.begin_step("starting", 5s);
  step_limit_ = step_limit;
  watch_step();
  send_some();
}

void Worker::tell(const Agreement& agreed) {
  unsent_ += frame(to_value(agreed));
  send_some();
}

std::optional<Value> Worker::hear_value(Duration wait) {
  check_interrupt();
  if (start_failure_) std::rethrow_exception(start_failure_);
  heartbeat();
  exchange(wait);
  if (auto reply = next_reply()) {
    capture_output({});
    output_capture_.flush();
    is_idle_ = true;
    if (const auto* refused = std::get_if<Refused>(&*reply))
      throw_for(refused->status, refused->cause);
    return std::move(std::get<Answered>(*reply).answer);
  }
  if (channel_.get() < 0 || (process_ && process_->ending())) lose_to_crash();
  watch_step();
  return std::nullopt;
}

void Worker::wait_for_any(const std::vector<Worker*>& workers, int descriptor, Duration wait) {
  std::vector<pollfd> watched{{descriptor, POLLIN, 0}};
  for (const Worker* worker : workers) {
    watched.push_back({worker->channel_.get(), worker->awaited_events(), 0});
    watched.push_back({worker->printed_.get(), POLLIN, 0});
  }
  poll(watched.data(), watched.size(), in_milliseconds(std::max(wait, Duration{})));
}

void Worker::watch_step() {
  if (const uint64_t now_at = shared_status_.steps_begun(); now_at != step_) {
    step_ = now_at;
    step_seen_ = Clock::now();
  } else if (Clock::now() - step_seen_ > step_limit_ + shared_status_.expected()) {
    lose(Status::timeout,
         "timed out after " + exact_time_text(step_limit_) + " while " + shared_status_.step());
  }
}

void Worker::send_some() {
  const ssize_t sent =
      ::send(channel_.get(), unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent > 0) unsent_.erase(0, static_cast<size_t>(sent));
}

std::optional<WorkerMessage> Worker::next_reply() {
  try {
    while (auto message = take_message<WorkerMessage>(received_)) {
      if (const auto* entry = std::get_if<LogEntry>(&*message)) {
        log(entry->level, entry->text);
      } else if (const auto* own = std::get_if<Agreement>(&*message)) {
        on_agreement_(*own);
      } else {
        return message;
      }
    }
    return std::nullopt;
  } catch (const std::exception&) {
    lose(Status::crashed, "something wrote to the worker's channel while " + shared_status_.step());
  }
}

short Worker::awaited_events() const { return unsent_.empty() ? POLLIN : POLLIN | POLLOUT; }

void Worker::exchange(Duration wait) {
  std::array<pollfd, 2> watched{
      {{channel_.get(), awaited_events(), 0}, {printed_.get(), POLLIN, 0}}};
  if (poll(watched.data(), watched.size(), in_milliseconds(wait)) <= 0) return;
  if (watched[1].revents != 0) capture_output({});
  if ((watched[0].revents & POLLOUT) != 0) send_some();
  if ((watched[0].revents & ~POLLOUT) == 0) return;
  try {
    if (read_some(channel_.get(), received_, "the channel") == 0) channel_ = {};
  } catch (const Failed&) {
    channel_ = {};  // It died with our request unread.
  }
}

void Worker::capture_output(Duration wait) {
  pollfd watched{printed_.get(), POLLIN, 0};
  if (poll(&watched, 1, in_milliseconds(wait)) <= 0) return;
  std::string text;
  if (read_some(printed_.get(), text, "cannot hear a worker") == 0) printed_ = {};
  output_capture_.take(text);
}

void Worker::lose_to_crash() {
  // Its channel closes a moment before its end can be learnt.
  const auto deadline = Clock::now() + (is_wrapped_ ? 60s : 2s);
  while (!process_->ending() && Clock::now() < deadline) std::this_thread::sleep_for(200us);
  // A scheduler ends a job by signalling each of its processes, and that is no fault of the case.
  if (const auto end = process_->ending(); end && end->signal == SIGTERM) {
    std::this_thread::sleep_for(500ms);
    check_interrupt();
  }
  const auto end = process_->ending();
  lose(Status::crashed, (is_wrapped_ ? "the wrapper " : "the worker ") +
                            (end ? end->text() : "closed its channel") + " while " +
                            shared_status_.step());
}

void Worker::lose(Status how, const std::string& cause) {
  process_.reset();
  capture_output({});
  const std::string last_words = output_capture_.flush();
  throw WorkerLost(how, last_words.empty() ? cause : cause + "; it last printed: " + last_words);
}

}  // namespace assay::host
