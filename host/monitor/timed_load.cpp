#include "host/monitor/timed_load.hpp"

#include "common/text.hpp"
#include "host/monitor/load_plan.hpp"
#include "host/monitor/profile_toml.hpp"
#include "host/run/interrupt.hpp"
#include "host/run/load.hpp"
#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;

bool is_set(const ProfileArguments& options, const char* key_and_sign) {
  return std::ranges::any_of(
      options.assignments, [&](const std::string& text) { return text.starts_with(key_and_sign); });
}

/// A new profile has 0, and a load that rests would pass any device. So only --set asks for that.
void choose_intensity(const ProfileArguments& options, Profile& profile, Diagnostics& diagnostics) {
  if (profile.load_intensity > 0) return;
  if (is_set(options, "load_intensity=")) {
    diagnostics.warning({}, "load_intensity is 0, so the devices stay idle and are not tested");
    return;
  }
  profile.load_intensity = 1;
  log(LogLevel::normal, "the profile's load_intensity is 0, so the load runs at 1");
}

/// The command line wins over the profile, and in each `devices` wins over the index. With none of
/// them, it is every device.
std::vector<uint64_t> chosen_devices(const ProfileArguments& options, const Profile& profile) {
  const bool sets_devices = !options.devices.empty() || is_set(options, "devices=");
  if (!sets_devices && is_set(options, "device_index=")) return {profile.device_index};
  if (profile.devices) return *profile.devices;
  const bool has_index = !options.name_or_file.empty();
  return has_index ? std::vector{profile.device_index} : std::vector<uint64_t>{};
}

uint64_t seconds_in(Duration time) { return static_cast<uint64_t>(time / 1s); }

struct TimedLoad {
  Supervisor& supervisor;
  double intensity;
  std::optional<double> max_temperature_c;  ///< If the user gave one.
  bool saves_progress;  ///< Whether to record each case now and then before it ends.
  Duration done{};
  uint64_t seconds_shown = 0;
  uint64_t next_index = 0;

  /// Returns whether the next group may follow.
  bool run(const CaseGroup& group, Duration length) {
    Load load(supervisor.pool(), candidates_in(group),
              max_temperature_c.value_or(usual_max_temperature_c));
    Progress& progress = supervisor.progress();
    progress.begin(group.front().about.problem);
    Duration next_saved = 10s;
    const Duration suspended = load.run_for(length, intensity, [&](Duration elapsed) {
      if (saves_progress && elapsed >= next_saved) {
        record(load, {});
        next_saved += std::min<Duration>(next_saved, 5min);
      }
      for (; seconds_shown < seconds_in(done + std::min(elapsed, length)); ++seconds_shown)
        progress.finish_round();
      progress.draw();
    });
    done += length;
    record(load, suspended);
    return load.fault() == nullptr && first_interrupt() == 0;
  }

  /// A case's later round replaces its earlier one.
  void record(const Load& load, Duration suspended) {
    for (const DeviceLoad& device : load.devices()) {
      Round round = device.round();
      if (round.status == Status::ok && round.samples_ns.empty()) continue;
      if (round.status == Status::ok) note_intensity(round, suspended);
      PlannedCase planned = device.planned();
      supervisor.pool().sensors().note_failure(planned.about.device_id(), round);
      if (max_temperature_c && round.status == Status::ok && !round.sensors.has("temperature_c"))
        round.warnings.emplace_back(
            "it has no sensor of temperature, so the temperature limit did not guard it");
      planned.about.index = next_index++;
      planned.about.is_named = true;
      supervisor.record(planned, round);
    }
  }

  void note_intensity(Round& round, Duration suspended) const {
    round.method.intensity = intensity;
    const double busy = round.metrics["busy"].real();
    if (std::abs(busy - intensity) <= 0.05) return;
    round.warnings.push_back("the device was busy for " + short_number_text(100 * busy) +
                             "% of the time, not " + short_number_text(100 * intensity) + "%; " +
                             (suspended.count() > 0
                                  ? "assay was suspended for " + time_text(to_ns(suspended))
                                  : "use a smaller problem_size, or a longer --duration"));
  }
};

}  // namespace

int run_timed_load(Context& context, const RunArguments& arguments,
                   const ProfileArguments& options) {
  catch_interrupts();
  Discovery& discovery = context.discovery();
  Profile profile = chosen_profile(options, 1, discovery, context.diagnostics);
  const auto devices = chosen_devices(options, profile);
  const Duration duration = profile.duration.value_or(1min);
  choose_intensity(options, profile, context.diagnostics);
  context.diagnostics.require_none();

  Run run(context, arguments, suite_for(profile, devices, discovery));
  Plan& plan = run.planned().plan;
  choose_for_load(plan, profile, discovery.catalogue());
  const std::optional<double>& limit_c = profile.max_temperature_c;
  run.open_journal(
      {}, LoadSettings{duration, limit_c.value_or(usual_max_temperature_c), toml_of(profile)});
  const auto run_each = [&](Supervisor& supervisor) {
    defer_interrupts();
    supervisor.progress().expect_rounds(seconds_in(duration));
    TimedLoad load{supervisor, profile.load_intensity, limit_c, run.folder().has_value()};
    for (const CaseGroup& group : plan) {
      if (!load.run(group, duration / std::ssize(plan))) break;
    }
    if (first_interrupt() != 0) throw Interrupted{first_interrupt()};
  };
  run.measure(run_each, /*sensor_interval=*/100ms);
  return run.conclude();
}

}  // namespace assay::host
