#include "event_group.hpp"

#include <cerrno>
#include <cstdlib>
#include <memory>
#include <system_error>

#include <dirent.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

namespace assay::cpu {
namespace {

constexpr int no_leader = -1;

[[noreturn]] void fail(const char* doing) {
  throw std::system_error(errno, std::generic_category(), doing);
}

int open_event(const Event& event, pid_t thread, int leader) {
  perf_event_attr wish{};
  wish.size = sizeof wish;
  wish.type = event.type;
  wish.config = event.config;
  wish.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  wish.disabled = leader == no_leader;
  wish.inherit = 1;
  // User mode needs the least permission, and leaves out the sleeping and waking of threads.
  wish.exclude_kernel = wish.exclude_hv = event.source != Event::Source::scheduler;
  constexpr int any_cpu = -1;
  return static_cast<int>(
      syscall(SYS_perf_event_open, &wish, thread, any_cpu, leader, PERF_FLAG_FD_CLOEXEC));
}

std::vector<pid_t> other_threads() {
  const auto finish = [](DIR* stream) { closedir(stream); };
  const std::unique_ptr<DIR, decltype(finish)> folder(opendir("/proc/self/task"));
  if (!folder) fail("cannot list /proc/self/task");
  std::vector<pid_t> threads;
  while (const dirent* entry = readdir(folder.get())) {
    const pid_t id = std::atoi(entry->d_name);
    if (id != 0 && id != gettid()) threads.push_back(id);
  }
  return threads;
}

}  // namespace

int refusal_of(const Event& event) {
  const int descriptor = open_event(event, gettid(), no_leader);
  return descriptor < 0 ? errno : close(descriptor);
}

EventGroup::EventGroup(const Events& events) {
  for (const pid_t thread : other_threads()) add_thread(thread, events);
  add_thread(gettid(), events);
}

void EventGroup::add_thread(pid_t thread, const Events& events) {
  std::vector<Descriptor> opened;
  opened.reserve(events.size());
  for (const Event& event : events) {
    const int descriptor = open_event(event, thread, opened.empty() ? no_leader : opened[0].get());
    if (descriptor < 0 && errno == ESRCH) return;  // It has ended.
    if (descriptor < 0) fail("cannot open a counter on every thread");
    opened.emplace_back(descriptor);
  }
  threads_.push_back(std::move(opened));
}

void EventGroup::start() const {
  for (const auto& thread : threads_) {
    if (ioctl(thread[0].get(), PERF_EVENT_IOC_ENABLE, 0) != 0) fail("cannot start a counter");
  }
}

void EventGroup::stop() const {
  for (size_t thread = threads_.size(); thread-- > 0;) {
    const int leader = threads_[thread][0].get();
    if (ioctl(leader, PERF_EVENT_IOC_DISABLE, 0) != 0) fail("cannot stop a counter");
  }
}

std::optional<std::vector<double>> EventGroup::totals() const {
  std::vector<double> totals(threads_.back().size());
  for (const auto& thread : threads_) {
    for (size_t event = 0; event < totals.size(); ++event) {
      struct {
        uint64_t count, enabled_ns, running_ns;
      } seen{};
      if (read(thread[event].get(), &seen, sizeof seen) != sizeof seen) return std::nullopt;
      if (seen.running_ns < seen.enabled_ns - seen.enabled_ns / 1000) return std::nullopt;
      totals[event] += static_cast<double>(seen.count);
    }
  }
  return totals;
}

}  // namespace assay::cpu
