#include "host/run/worker.hpp"

#include <algorithm>
#include <array>
#include <thread>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "host/run/interrupt.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/log.hpp"
#include "host/system/record.hpp"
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

Worker::Worker() {
  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  channel_ = Descriptor(ends[0], "cannot make a worker's channel");
  const Descriptor far_end(ends[1], "cannot make a worker's channel");
  Pipe printed = make_pipe();
  Pipe lifeline = make_pipe();
  process_.emplace(Words{"assay", "worker", "--log-level", name_of(log_level())},
                   std::vector<std::pair<int, int>>{{printed.writer.get(), STDOUT_FILENO},
                                                    {printed.writer.get(), STDERR_FILENO},
                                                    {far_end.get(), channel_descriptor},
                                                    {slate_.descriptor(), slate_descriptor},
                                                    {lifeline.reader.get(), lifeline_descriptor}});
  printed_ = std::move(printed.reader);
  lifeline_ = std::move(lifeline.writer);
  log(LogLevel::debug, "started worker " + std::to_string(process_->id()));
}

Worker::~Worker() {
  if (!is_idle_) return;
  shutdown(channel_.get(), SHUT_WR);
  const auto deadline = Clock::now() + 2s;
  while (printed_.get() >= 0 && !process_->ending() && Clock::now() < deadline) hear_chatter(20ms);
  chatter_.flush();
}

Value Worker::ask(const Value& request, Duration step_limit,
                  const std::function<void()>& while_waiting) {
  // Waking takes a core from the operation that is being timed, so it is rare.
  const Duration wait = std::clamp<Duration>(step_limit / 4, 10ms, 250ms);
  const std::string framed = frame(request);
  std::string_view unsent = framed;
  is_idle_ = false;
  slate_.begin_step("starting", 5s);
  uint64_t step = slate_.steps_begun();
  auto step_seen = Clock::now();

  while (true) {
    check_interrupt();
    exchange(unsent, wait);
    if (const auto reply = next_reply()) {
      hear_chatter({});
      chatter_.flush();
      is_idle_ = true;
      if (!reply->has("cause")) return (*reply)["answer"];
      throw_for(static_cast<assay_status>((*reply)["status"].integer()), (*reply)["cause"].text());
    }
    if (channel_.get() < 0 || process_->ending()) lose_to_crash();

    if (const uint64_t now_at = slate_.steps_begun(); now_at != step) {
      step = now_at;
      step_seen = Clock::now();
    } else if (Clock::now() - step_seen > step_limit + slate_.expected()) {
      lose(Status::timeout,
           "timed out after " + spell_time(step_limit) + " while " + slate_.step());
    }
    if (while_waiting) while_waiting();
  }
}

std::optional<Value> Worker::next_reply() {
  try {
    while (auto message = take_message(received_)) {
      if (!message->has("log")) return message;
      log(from_value<LogLevel>((*message)["level"]), (*message)["log"].text());
    }
    return std::nullopt;
  } catch (const std::exception&) {
    lose(Status::crashed, "something wrote to the worker's channel while " + slate_.step());
  }
}

void Worker::exchange(std::string_view& unsent, Duration wait) {
  const auto wanted = static_cast<short>(unsent.empty() ? POLLIN : POLLIN | POLLOUT);
  std::array<pollfd, 2> watched{{{channel_.get(), wanted, 0}, {printed_.get(), POLLIN, 0}}};
  if (poll(watched.data(), watched.size(), in_milliseconds(wait)) <= 0) return;
  if (watched[1].revents != 0) hear_chatter({});
  if ((watched[0].revents & POLLOUT) != 0) {
    const ssize_t sent =
        send(channel_.get(), unsent.data(), unsent.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent > 0) unsent.remove_prefix(static_cast<size_t>(sent));
  }
  if ((watched[0].revents & ~POLLOUT) == 0) return;
  try {
    if (read_some(channel_.get(), received_, "the channel") == 0) channel_ = {};
  } catch (const Failed&) {
    channel_ = {};  // It died with our request unread.
  }
}

void Worker::hear_chatter(Duration wait) {
  pollfd watched{printed_.get(), POLLIN, 0};
  if (poll(&watched, 1, in_milliseconds(wait)) <= 0) return;
  std::string text;
  if (read_some(printed_.get(), text, "cannot hear a worker") == 0) printed_ = {};
  chatter_.take(text);
}

void Worker::lose_to_crash() {
  // Its channel closes a moment before its end can be learnt.
  const auto deadline = Clock::now() + 2s;
  while (!process_->ending() && Clock::now() < deadline) std::this_thread::sleep_for(200us);
  lose(Status::crashed, "the worker " + process_->ending().value_or("closed its channel") +
                            " while " + slate_.step());
}

void Worker::lose(Status how, const std::string& cause) {
  process_.reset();
  hear_chatter({});
  const std::string last_words = chatter_.flush();
  throw WorkerLost(how, last_words.empty() ? cause : cause + "; it last printed: " + last_words);
}

}  // namespace assay::host
