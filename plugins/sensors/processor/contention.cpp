#include "contention.hpp"

#include <algorithm>
#include <array>

namespace assay::sensors {
namespace {

/// In CPUs' worth of time. One busy loop gets half a CPU beside a thread of ours. A large machine
/// has more daemons and more rounding.
double tolerated_cpus(size_t cpus) { return 0.2 + 0.001 * static_cast<double>(cpus); }

constexpr double tolerated_stolen_share = 0.05;
constexpr double tolerated_stolen_cpus = 0.1;

}  // namespace

Contention::Contention(Cpus cpus) : cpus_(std::move(cpus)), busiest_(cpus_) {}

Contention::TicksByCpu Contention::read_ticks() {
  enum Column { user, nice, system, idle, iowait, irq, softirq, steal, columns };
  TicksByCpu ticks;
  for (std::string_view text = stat_.bytes(); text.starts_with("cpu");) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const Reading number = integer_of(take_word(line).substr(3));
    if (!number || !std::binary_search(cpus_.begin(), cpus_.end(), *number)) continue;
    std::array<double, columns> in{};
    for (double& column : in) {
      const Reading count = integer_of(take_word(line));
      if (!count) return {};
      column = *count;
    }
    ticks[static_cast<uint32_t>(*number)] = {.processes = in[user] + in[nice] + in[system],
                                             .interrupts = in[irq] + in[softirq],
                                             .idle = in[idle] + in[iowait],
                                             .stolen = in[steal]};
  }
  return ticks;
}

Contention::Ticks Contention::advance() {
  const TicksByCpu before = std::exchange(ticks_, read_ticks());
  Ticks sum;
  std::vector<std::pair<uint32_t, double>> work;
  double most_work = 0;
  for (const auto& [cpu, now] : ticks_) {
    const auto found = before.find(cpu);
    if (found == before.end()) continue;
    const Ticks& then = found->second;
    work.emplace_back(cpu, std::max(now.processes - then.processes, 0.0));
    most_work = std::max(most_work, work.back().second);
    sum.processes += work.back().second;
    sum.interrupts += std::max(now.interrupts - then.interrupts, 0.0);
    sum.idle += std::max(now.idle - then.idle, 0.0);
    sum.stolen += std::max(now.stolen - then.stolen, 0.0);
  }
  if (!work.empty()) busiest_.clear();
  for (const auto& [cpu, ticks] : work) {
    if (2 * ticks >= most_work) busiest_.push_back(cpu);
  }
  return sum;
}

void Contention::read(TimePoint now, const ProcessIds& ours, Readings& readings) {
  const Ticks ticks = advance();
  const std::optional<Seconds> our_time = tree_.time_used(ours);
  const Seconds window = now - std::exchange(last_, now);
  const double busy = ticks.processes + ticks.interrupts;

  if (our_time) {
    const Seconds tolerated = tolerated_cpus(ticks_.size()) * window;
    Seconds unexplained = from_ticks(ticks.processes) - *our_time;
    if (unexplained > tolerated) unexplained -= tree_.adopt_children();
    others_.note(ticks.processes > 0 && unexplained > tolerated);
  }
  steal_.note(ticks.stolen > tolerated_stolen_share * (busy + ticks.stolen) &&
              from_ticks(ticks.stolen) > tolerated_stolen_cpus * window);

  if (busy + ticks.idle > 0) readings.set("utilisation", busy / (busy + ticks.idle));
  if (others_.holds()) {
    readings.warnings.emplace_back(
        "the machine is busy: other processes are using the CPUs that this run may use; stop them, "
        "or give the run CPUs of its own with taskset");
  }
  if (steal_.holds()) {
    readings.warnings.emplace_back(
        "the hypervisor is giving this virtual machine's CPUs to others (steal time); measure on "
        "dedicated cores, or at a quieter time");
  }
}

}  // namespace assay::sensors
