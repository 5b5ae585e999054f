#include "host/monitor/soak.hpp"

#include "common/text.hpp"
#include "host/monitor/load.hpp"
#include "host/run/interrupt.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;

constexpr Duration sensor_interval = 100ms;

/// Until `length` has passed with every device prepared, or a signal has come, and then until the
/// last checks are made. `tick` is told how long it has run. Returns for how long this process was
/// suspended, as by Ctrl-Z, which it has made up for.
Duration keep_up(Load& load, Duration length, double intensity, Sensors& sensors,
                 const std::function<void(Duration)>& tick) {
  std::vector<WatchedDevice> watched;
  for (const DeviceLoad& device : load.devices()) {
    if (const Value* facts = device.planned().facts)
      watched.push_back({device.planned().about.device_id(), *facts});
  }
  sensors.read({}, {});  // What they read before belongs to another case.

  auto started = Clock::now();
  auto awake = started;
  Duration suspended{};
  for (Clock::time_point sensed; !load.has_ended();) {
    if (Clock::now() - sensed >= 2 * sensor_interval) {
      load.take(sensors.read(watched, load.worker_ids()));
      sensed = Clock::now();
    }
    load.advance(intensity, sensor_interval);
    if (const Duration gap = Clock::now() - std::exchange(awake, Clock::now()); gap > 2s) {
      started += gap;
      suspended += gap;
    }
    if (load.is_preparing()) started = Clock::now();
    const Duration elapsed = Clock::now() - started;
    if (elapsed >= length || first_interrupt() != 0) load.stop();
    tick(elapsed);
  }
  load.take(sensors.read(watched, {}));
  return suspended;
}

class Soak {
 public:
  Soak(const Profile& profile, const SoakOptions& options, const Discovery& discovery,
       const RoundObserver& finished)
      : profile_(profile),
        options_(options),
        finished_(finished),
        sensors_(discovery.registry().sensors, sensor_interval),
        progress_(seconds_in(options.duration)) {}

  /// Returns whether the next group may follow.
  bool run(const CaseGroup& group, Duration length) {
    Load load(candidates_in(group), options_.max_temperature_c);
    progress_.begin(group.front().about.problem);
    Duration next_kept = 10s;
    const Duration suspended =
        keep_up(load, length, profile_.load_intensity, sensors_, [&](Duration elapsed) {
          if (options_.keeps_progress && elapsed >= next_kept) {
            tell(load, {});
            next_kept += std::min<Duration>(next_kept, 5min);
          }
          for (; seconds_shown_ < seconds_in(done_ + std::min(elapsed, length)); ++seconds_shown_)
            progress_.finish_round();
          progress_.draw();
        });
    done_ += length;
    tell(load, suspended);
    return load.fault() == nullptr && first_interrupt() == 0;
  }

 private:
  static uint64_t seconds_in(Duration time) { return static_cast<uint64_t>(time / 1s); }

  void tell(const Load& load, Duration suspended) {
    for (const DeviceLoad& device : load.devices()) {
      Round round = device.round();
      if (round.status == Status::ok && round.samples_ns.empty()) continue;
      if (round.status == Status::ok) add_shortfall(round, suspended);
      PlannedCase planned = device.planned();
      sensors_.note_failure(planned.about.device_id(), round);
      planned.about.index = next_index_++;
      planned.about.is_named = true;
      finished_(planned, round);
    }
  }

  void add_shortfall(Round& round, Duration suspended) const {
    round.method.set("intensity", profile_.load_intensity);
    const double busy = round.metrics["busy"].real();
    if (std::abs(busy - profile_.load_intensity) <= 0.05) return;
    round.warnings.push_back(
        "the device was busy for " + short_number_text(100 * busy) + "% of the time, not " +
        short_number_text(100 * profile_.load_intensity) + "%; " +
        (suspended.count() > 0 ? "assay was suspended for " + time_text(to_ns(suspended))
                               : "use a smaller problem_size, or a longer --duration"));
  }

  const Profile& profile_;
  const SoakOptions& options_;
  const RoundObserver& finished_;
  Sensors sensors_;
  Progress progress_;
  Duration done_{};

  uint64_t seconds_shown_ = 0;
  uint64_t next_index_ = 0;
};

}  // namespace

void soak(const Plan& plan, const Profile& profile, const SoakOptions& options,
          const Discovery& discovery, const RoundObserver& finished) {
  defer_interrupts();
  Soak soak(profile, options, discovery, finished);
  for (const CaseGroup& group : plan) {
    if (!soak.run(group, options.duration / static_cast<int64_t>(plan.size()))) break;
  }
  if (first_interrupt() != 0) throw Interrupted{first_interrupt()};
}

void soak(const ParallelBatch& parallel_batch, const ParallelBatchObserver& ended,
          Supervisor& supervisor) {
  Sensors& sensors = supervisor.pool().lend_sensors();
  std::vector<Candidates> devices;
  for (const PlannedCase* each : parallel_batch) devices.push_back({each});
  Load load(devices, usual_max_temperature_c, Load::OnFault::go_on);
  std::vector<bool> is_told(parallel_batch.size());
  const auto tell = [&](bool faults_only) {
    auto device = load.devices().begin();
    for (size_t place = 0; place < parallel_batch.size(); ++place, ++device) {
      if (is_told[place] || (faults_only && !is_fault(device->status()))) continue;
      is_told[place] = true;
      Round round = device->round();
      sensors.note_failure(parallel_batch[place]->about.device_id(), round);
      ended(place, std::move(round));
    }
  };
  keep_up(load, parallel_batch.front()->settings->soak.value_or(Duration{}), 1, sensors,
          [&](Duration) {
            tell(/*faults_only=*/true);
            supervisor.progress().draw();
          });
  // One that was cut short must not pass for a whole one.
  tell(/*faults_only=*/first_interrupt() != 0);
  check_interrupt();
}

}  // namespace assay::host
