#include "event_group.hpp"

#include <cerrno>

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sysfs/system_file.hpp"

namespace assay::cpu {
namespace {

constexpr int no_leader = -1;

/// gettid() needs glibc 2.30.
pid_t calling_thread() { return static_cast<pid_t>(syscall(SYS_gettid)); }

int open_event(const Event& event, pid_t thread, int leader) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = event.type;
  attributes.config = event.config;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.disabled = leader == no_leader;
  attributes.inherit = 1;
  // User mode needs the least permission, and leaves out the sleeping and waking of threads.
  attributes.exclude_kernel = attributes.exclude_hv = event.source != Event::Source::scheduler;
  constexpr int any_cpu = -1;
  return static_cast<int>(
      syscall(SYS_perf_event_open, &attributes, thread, any_cpu, leader, PERF_FLAG_FD_CLOEXEC));
}

}  // namespace

int refusal_of(const Event& event) {
  const int descriptor = open_event(event, calling_thread(), no_leader);
  return descriptor < 0 ? errno : close(descriptor);
}

EventGroup::EventGroup(const Events& events) {
  const Words threads = sysfs::names_in("/proc/self/task");
  if (threads.empty()) fail_system("cannot list /proc/self/task");
  for (const std::string& thread : threads) {
    if (std::stoi(thread) != calling_thread()) add_thread(std::stoi(thread), events);
  }
  add_thread(calling_thread(), events);
}

void EventGroup::add_thread(pid_t thread, const Events& events) {
  std::vector<Descriptor> opened;
  opened.reserve(events.size());
  for (const Event& event : events) {
    const int descriptor = open_event(event, thread, opened.empty() ? no_leader : opened[0].get());
    if (descriptor < 0 && errno == ESRCH) return;  // It has ended.
    if (descriptor < 0) fail_system("cannot open a counter on every thread");
    opened.emplace_back(descriptor);
  }
  threads_.push_back(std::move(opened));
}

void EventGroup::start() const {
  for (const auto& thread : threads_) {
    if (ioctl(thread[0].get(), PERF_EVENT_IOC_ENABLE, 0) != 0)
      fail_system("cannot start a counter");
  }
}

void EventGroup::stop() const {
  for (size_t thread = threads_.size(); thread-- > 0;) {
    const int leader = threads_[thread][0].get();
    if (ioctl(leader, PERF_EVENT_IOC_DISABLE, 0) != 0) fail_system("cannot stop a counter");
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
