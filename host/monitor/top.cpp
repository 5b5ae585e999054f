#include "host/monitor/top.hpp"

#include <algorithm>
#include <deque>

#include <unistd.h>

#include <assay/text.hpp>

#include "common/unicode.hpp"
#include "host/abi/facts.hpp"
#include "host/monitor/load_plan.hpp"
#include "host/monitor/profile_store.hpp"
#include "host/monitor/screen.hpp"
#include "host/pipeline/planned_run.hpp"
#include "host/run/device_locks.hpp"
#include "host/run/interrupt.hpp"
#include "host/run/load.hpp"
#include "host/system/files.hpp"
#include "host/system/record.hpp"
#include "host/system/terminal.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;

/// For each workload, where they take turns.
constexpr Duration turn_length = 5s;

std::string after(const std::string& word, const Words& words) {
  const auto found = std::ranges::find(words, word);
  return found == words.end() || found + 1 == words.end() ? words.front() : found[1];
}

TextSpan state_of(const DeviceLoad& load) {
  const std::string what = load.planned().about.workload + " by " + load.planned().about.solution;
  if (load.status() != Status::ok)
    return {name_of(load.status()),
            is_fault(load.status()) ? TextStyle::fault : TextStyle::warning};
  if (load.phase() == DeviceLoad::Phase::preparing) return {"preparing " + what, TextStyle::faint};
  return {what + ", " + counted(load.checks(), "check"), TextStyle::good};
}

/// The log goes to the message line while the screen is up.
struct LogDiversion {
  explicit LogDiversion(TextSpan& message) {
    redirect_log([&message](LogLevel level, std::string_view text) {
      if (level <= LogLevel::terse) message = {std::string(text), TextStyle::warning};
    });
  }
  LogDiversion(const LogDiversion&) = delete;
  LogDiversion& operator=(const LogDiversion&) = delete;
  ~LogDiversion() { redirect_log({}); }
};

class Top {
 public:
  Top(const Profile& profile, double max_temperature_c, Discovery& discovery)
      : discovery_(discovery),
        max_temperature_c_(max_temperature_c),
        view_{profile},
        refresh_(std::max<Duration>(std::chrono::milliseconds(profile.refresh_ms), 20ms)),
        pool_(discovery.registry().sensors, std::clamp<Duration>(2 * refresh_, 50ms, 1s)) {
    for (const BackendOffer& backend : discovery.registry().backends) {
      const Value::List& devices = discovery.devices_of(backend).devices;
      if (!devices.empty()) backends_.push_back(backend.name);
      most_devices_ = std::max<uint64_t>(most_devices_, devices.size());
      for (const Value& facts : devices) {
        watched_.push_back({device_name(backend.name, &facts - devices.data()), facts});
        view_.devices.push_back({watched_.back().id, Facts(facts).name().value_or("")});
      }
    }
    backends_.emplace_back("all");
    discovery.rest();
  }

  Words run() {
    const Screen screen;
    const LogDiversion diversion(view_.message);
    for (auto due = Clock::now(); !has_quit_ && first_interrupt() == 0;) {
      bool has_changed = false;
      for (auto key = Screen::next_key(); key && !has_quit_; key = Screen::next_key()) {
        press(*key);
        has_changed = true;
      }
      if (Clock::now() >= due) {
        due = std::max(due + refresh_, Clock::now());
        refresh_view();
        has_changed = true;
      }
      if (locks_ && !load_) begin_if_unlocked();
      view_.is_loading = load_.has_value();
      view_.waiting_for = locks_ ? locks_->obstacle() : "";
      if (has_changed) Screen::show(draw(view_, Screen::canvas()));
      wait(std::min<Duration>(due - Clock::now(), 1s));
    }
    return faults_;
  }

 private:
  Plan& plan() { return planned_.value().plan; }

  void wait(Duration time) {
    if (!load_) return Worker::wait_for_any({}, STDIN_FILENO, time);
    // The limit on temperature must not wait for a slow refresh.
    if (refresh_ > 1s) read_sensors();
    load_->advance(view_.profile.load_intensity, time, STDIN_FILENO);
    if (load_->is_preparing()) turn_started_ = Clock::now();
    if (plan().size() > 1 && Clock::now() - turn_started_ > turn_length) load_->stop();
    if (load_->has_ended()) end_turn();
  }

  void end_turn() {
    const DeviceLoad* fault = load_.value().fault();
    const DeviceLoad& first = load_->devices().front();
    if (fault == nullptr && plan().size() > 1 &&
        (first.status() == Status::ok || turn_ + 1 < plan().size())) {
      return begin_turn((turn_ + 1) % plan().size());
    }
    const DeviceLoad& cause = fault != nullptr ? *fault : first;
    const std::string ending = name_of(cause.status()) + ": " + cause.round().message;
    if (fault != nullptr) faults_.push_back(cause.planned().about.id + ": " + ending);
    view_.message = {cause.planned().about.device_id() + ": " + ending,
                     fault != nullptr ? TextStyle::fault : TextStyle::warning};
    stop_load();
  }

  void begin_turn(size_t turn) {
    turn_ = turn;
    turn_started_ = Clock::now();
    load_.emplace(pool_, candidates_in(plan().at(turn)), max_temperature_c_);
  }

  void start_load() {
    stop_load();
    show_failure_of([&] {
      Diagnostics diagnostics;
      planned_.emplace(suite_for(view_.profile, {view_.profile.device_index}, discovery_),
                       PlanOptions{}, discovery_, diagnostics);
      diagnostics.require_none();
      choose_for_load(plan(), view_.profile, discovery_.catalogue());
      locks_.emplace(cases_in(plan()));
    });
  }

  /// It does not wait for the locks, so that the screen and the keys stay alive.
  void begin_if_unlocked() {
    show_failure_of([&] {
      if (locks_.value().try_take()) begin_turn(0);
    });
  }

  void stop_load() {
    load_.reset();
    locks_.reset();
  }

  void show_failure_of(const std::function<void()>& step) {
    try {
      step();
    } catch (const std::runtime_error& error) {
      view_.message = {error.what(), TextStyle::fault};
      stop_load();
    }
  }

  void read_sensors() {
    const auto readings = pool_.read_sensors(watched_);
    if (load_) load_->take(readings);
    recent_.insert(recent_.end(), readings.begin(), readings.end());
    const Duration oldest = Clock::now().time_since_epoch() - 2s;
    while (!recent_.empty() && recent_.front().at <= oldest) recent_.pop_front();
  }

  void refresh_view() {
    read_sensors();
    for (DeviceView& device : view_.devices) {
      // A number that one reading lacks keeps its place for a moment.
      device.latest = {};
      for (const Reading& reading : recent_) {
        if (reading.device != device.id) continue;
        for (const auto& [name, value] : reading.values.map())
          device.latest.values.set(name, value);
        for (const auto& [name, unit] : reading.units.map()) device.latest.units.set(name, unit);
        device.latest.throttle = reading.throttle;
        device.latest.warnings = reading.warnings;
      }
      device.load = {};
      if (load_) show_load(*load_, device);
      device.remember();
    }
  }

  static void show_load(const Load& load, DeviceView& device) {
    for (const DeviceLoad& each : load.devices()) {
      if (each.planned().about.device_id() != device.id) continue;
      device.load = state_of(each);
      if (each.phase() == DeviceLoad::Phase::ended) continue;
      for (const auto& [name, value] : each.rates().map())
        device.latest.values.set("load." + name, value);
    }
  }

  void press(int key) {
    has_quit_ = key == key_hang_up;
    if (key == key_resize || has_quit_) return;
    if (view_.name_typed) return type(*view_.name_typed, key);
    view_.message = {};
    Profile& profile = view_.profile;
    const Profile before = profile;
    switch (key) {
      case 'q': has_quit_ = true; return;
      case ' ': return toggle_load();
      case 's': view_.name_typed = profile.name; return;
      case key_up: view_.selected -= std::min<size_t>(view_.selected, 1); return;
      case key_down: view_.selected += view_.selected + 1 < view_.devices.size() ? 1U : 0U; return;
      case '+':
      case '=':
      case key_right: return change_intensity(1);
      case '-':
      case key_left: return change_intensity(-1);
      case 'w':
        profile.workload = after(profile.workload, ProfileChoices(discovery_).workloads);
        break;
      case 'b': profile.backend = after(profile.backend, backends_); break;
      case 'd': profile.device_index = (profile.device_index + 1) % most_devices_; break;
      case ']':
        profile.problem_size = std::min(profile.problem_size, uint64_t{1} << 40U) * 2;
        break;
      case '[': profile.problem_size = std::max<uint64_t>(profile.problem_size / 2, 1); break;
      default: return;
    }
    if (profile == before) return;
    for (DeviceView& device : view_.devices) {
      for (const char* rate : {"load.gflops", "load.gbps"}) device.history.erase(rate);
    }
    if (locks_) start_load();
  }

  void change_intensity(int tenths) {
    double& intensity = view_.profile.load_intensity;
    intensity = std::clamp(std::round(intensity * 10) + tenths, 0.0, 10.0) / 10;
  }

  void toggle_load() {
    if (locks_) return stop_load();
    if (view_.profile.load_intensity == 0) view_.profile.load_intensity = 0.5;
    start_load();
  }

  void type(std::string& name, int key) {
    constexpr int escape = 27;
    constexpr int erase_line = 21;
    if (key == erase_line) name.clear();
    if (key == key_erase && !name.empty()) name.resize(cut_to_bytes(name, name.size() - 1).size());
    if (key >= ' ' && key < key_up) name += static_cast<char>(key);
    if (key != '\n') view_.would_replace = false;
    if (key == escape || (key == '\n' && save(name))) view_.name_typed.reset();
  }

  /// Returns false if it must ask first.
  bool save(const std::string& name) {
    Profile named = view_.profile;
    named.name = name;
    try {
      check_profile_name(name);
      view_.would_replace = !view_.would_replace && name != saved_as_ && exists(profile_file(name));
      if (view_.would_replace) return false;
      view_.message = {"saved in " + store_profile(named, ProfileChoices(discovery_)),
                       TextStyle::good};
      view_.profile = named;
      saved_as_ = name;
    } catch (const Error& error) {
      view_.message = {std::string("not saved: ") + error.what(), TextStyle::fault};
    }
    return true;
  }

  Discovery& discovery_;
  double max_temperature_c_;
  View view_;
  Duration refresh_;
  WorkerPool pool_;
  std::vector<WatchedDevice> watched_;
  std::deque<Reading> recent_;  ///< Of all devices, the oldest first.
  Words backends_;
  uint64_t most_devices_ = 1;
  std::optional<PlannedRun> planned_;
  std::optional<DeviceLocks> locks_;  ///< From when a load is asked for until it has ended.
  size_t turn_ = 0;
  Clock::time_point turn_started_;
  std::optional<Load> load_;
  Words faults_;
  std::string saved_as_;
  bool has_quit_ = false;
};

}  // namespace

int run_top(Context& context, const ProfileArguments& arguments) {
  const Profile profile = chosen_profile(arguments, 0, context.discovery(), context.diagnostics);
  if (!is_terminal(STDIN_FILENO) || !is_terminal(STDOUT_FILENO))
    context.diagnostics.error({}, "top needs a terminal; `assay load` does the same without one");
  context.end_checks();
  catch_interrupts();
  defer_interrupts();
  const double limit_c = profile.max_temperature_c.value_or(usual_max_temperature_c);
  const Words faults = Top(profile, limit_c, context.discovery()).run();
  for (const std::string& fault : faults) log(LogLevel::error, fault);
  return exit_status(faults.empty());
}

}  // namespace assay::host
