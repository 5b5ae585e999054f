#include "host/run/warm_process.hpp"

#include <cstring>
#include <map>

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <assay/error.hpp>

#include "common/files.hpp"
#include "host/run/heartbeat.hpp"
#include "host/run/interrupt.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/adoption.hpp"
#include "host/system/clock.hpp"
#include "host/system/log.hpp"
#include "host/system/platform.hpp"
#include "host/system/record.hpp"
#include "host/system/standard_paths.hpp"
#include "host/worker/protocol.hpp"

namespace assay::host {
namespace {

/// Large libraries on a network's file system take minutes.
constexpr Duration preload_limit = std::chrono::minutes(10);

class WarmProcess {
 public:
  explicit WarmProcess(const Runtime& runtime) : program_(runtime.command.front()) {
    if (!find_program(program_)) throw Unavailable("there is no program " + program_);
    auto [near_end, far_end] = make_socket_pair();
    Pipe liveness_pipe = make_pipe();
    process_.emplace(
        CommandLine{.arguments = command_of(runtime),
                    .descriptors = {{printed_.get(), STDOUT_FILENO},
                                    {printed_.get(), STDERR_FILENO},
                                    {far_end.get(), channel_descriptor},
                                    {printed_.get(), shared_status_descriptor},  // Keeps it taken.
                                    {liveness_pipe.reader.get(), liveness_descriptor}}});
    channel_ = std::move(near_end);
    liveness_pipe_ = std::move(liveness_pipe.writer);
    log(LogLevel::debug, fmt::format("started the runtime {}, {}", process_->id(), program_));
  }

  bool has_ended() const { return process_->ending().has_value(); }

  Process::Adopted new_worker(Words preload, const std::vector<int>& descriptors) {
    preload.insert(preload.begin(), name_of(log_level()));
    const OrphanAdoption adoption;
    try {
      send_descriptors(channel_.get(), join(preload, " "), descriptors);
    } catch (const Failed&) {
      channel_ = {};  // It has ended, and its last words say more.
    }
    int32_t id = -1;
    std::memcpy(&id, await(sizeof id).data(), sizeof id);
    if (id <= 0) throw Failed(program_ + " cannot start a worker");
    return {id};
  }

 private:
  std::string await(size_t bytes) {
    std::string answer;
    for (const auto deadline = Clock::now() + preload_limit; answer.size() < bytes;) {
      check_interrupt();
      heartbeat();
      if (const auto end = process_->ending()) fail(end->text());
      if (Clock::now() > deadline) fail("timed out after " + exact_time_text(preload_limit));
      pollfd watched{channel_.get(), POLLIN, 0};
      if (poll(&watched, 1, 50) <= 0) continue;
      if ((watched.revents & POLLHUP) != 0) channel_ = {};
      if (channel_.is_open()) read_some(channel_.get(), answer, "cannot hear " + program_);
    }
    return answer;
  }

  [[noreturn]] void fail(const std::string& how) const {
    lseek(printed_.get(), 0, SEEK_SET);
    const Words lines = split(trim(read_to_end(printed_.get(), program_, 1 << 20)), '\n');
    throw Failed(fmt::format("{} {} as it started{}", program_, how,
                             lines.empty() ? "" : "; it last printed: " + lines.back()));
  }

  std::string program_;
  Descriptor printed_ = memory_file("runtime output");
  Descriptor channel_;
  Descriptor liveness_pipe_;
  std::optional<Process> process_;
};

}  // namespace

Words command_of(const Runtime& runtime) {
  Words command = runtime.command;
  command.push_back(installed_prefix() + "/lib/assay/worker.so");
  return command;
}

Process::Adopted fork_from(const Runtime& runtime, const std::vector<int>& descriptors) {
  static std::map<Words, WarmProcess> running;
  std::erase_if(running, [](const auto& each) { return each.second.has_ended(); });
  try {
    WarmProcess& warm = running.try_emplace(runtime.command, runtime).first->second;
    return warm.new_worker(runtime.preload, descriptors);
  } catch (...) {
    running.erase(runtime.command);  // Its answer may still come.
    throw;
  }
}

}  // namespace assay::host
