#include "host/worker/fork_server.hpp"

#include <thread>

#include <unistd.h>

#include "common/process.hpp"
#include "host/system/adoption.hpp"
#include "host/system/log.hpp"
#include "host/system/platform.hpp"
#include "host/system/record.hpp"
#include "host/worker/openmp_limits.hpp"
#include "host/worker/protocol.hpp"
#include "host/worker/serve.hpp"

namespace assay::host {
namespace {

void answer_with(int32_t id) {
  write_all(channel_descriptor, {reinterpret_cast<const char*>(&id), sizeof id},
            "cannot reach the supervisor");
}

/// The process in between ends at once, so the supervisor adopts the worker, and then waits for it
/// and kills it as it does any other.
[[noreturn]] void fork_worker(const assay_runtime& runtime, std::vector<Descriptor> descriptors) {
  const pid_t between = getpid();
  if (const int32_t id = runtime.fork_process(); id != 0) {
    if (id < 0) answer_with(-1);
    _exit(0);
  }
  while (getppid() == between) std::this_thread::sleep_for(std::chrono::microseconds(200));
  setpgid(0, 0);
  answer_with(getpid());
  for (int target = STDOUT_FILENO; const Descriptor& each : descriptors) dup2(each.get(), target++);
  descriptors.clear();
  serve();
}

}  // namespace

void serve_forks(const assay_runtime& runtime) {
  serve_if_wrapped();
  set_process_name("assay runtime");
  die_when_closed(liveness_descriptor);
  unset_openmp_limits();
  while (true) {
    auto [line, descriptors] = receive_descriptors(channel_descriptor, forked_worker_descriptors);
    if (descriptors.size() != forked_worker_descriptors) _exit(0);
    const Words words = split(line, ' ');
    set_log_level(enum_named<LogLevel>(words.at(0)).value_or(LogLevel::normal));
    for (size_t at = 1; at < words.size(); ++at) runtime.preload(words[at].c_str());
    const int32_t between = runtime.fork_process();
    if (between == 0) fork_worker(runtime, std::move(descriptors));
    if (between < 0) answer_with(-1);
    if (between > 0) Process(Process::Adopted{between}).wait();
  }
}

}  // namespace assay::host
