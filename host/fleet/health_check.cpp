#include "host/fleet/health_check.hpp"

#include <cstdlib>
#include <thread>

#include <fmt/core.h>
#include <unistd.h>

#include <assay/text.hpp>

#include "common/process.hpp"
#include "common/temporary_folder.hpp"
#include "host/fleet/device_use.hpp"
#include "host/fleet/gathering.hpp"
#include "host/fleet/verdicts.hpp"
#include "host/results/serial.hpp"
#include "host/run/header.hpp"
#include "host/run/heartbeat.hpp"
#include "host/run/interrupt.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/cpu_load.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

/// What the check's processes leave for the one that judges, which no driver must be able to hang.
struct CheckFiles {
  std::string devices;
  std::string obstacle;  ///< What last held the check up.
};

/// Returns exit_inconclusive if another program is at work on a device.
int look_for_other_work(Context& context, const CheckFiles& files) {
  const auto devices = from_value<std::vector<WatchedDevice>>(from_json(read_file(files.devices)));
  const auto work = find_other_work(context.discovery().registry().sensors, devices);
  if (!work) return exit_success;
  write_file_atomically(files.obstacle, *work);
  return exit_inconclusive;
}

/// Runs nothing, and returns exit_inconclusive, if another program is at work on a device.
int run_alone(Context& context, const RunArguments& arguments, const CheckFiles& files) {
  keep_obstacle_in(files.obstacle);
  Run run(context, arguments, join_suites(read_suites(arguments.source, context.diagnostics)));
  write_file_atomically(files.devices, to_json(to_value(devices_to_check(run.planned()))));
  if (look_for_other_work(context, files) == exit_inconclusive) return exit_inconclusive;
  run.open_journal();
  run.measure(
      [&](Supervisor& supervisor) { supervisor.run(run.planned().plan, {Pace::parallel}); });
  return run.conclude();
}

/// Returns the exit status, or nothing if it was killed at the limit. Its workers die with it.
std::optional<int> run_within(Duration limit, const std::function<int()>& run) {
  const auto deadline = Clock::now() + limit;
  const Process child([&] {
    if (log_level() == LogLevel::normal) set_log_level(LogLevel::error);  // Its folder is not kept.
    _exit(status_of(run));
  });
  for (; Clock::now() < deadline; std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    check_interrupt();
    if (const auto end = child.ending()) return end->signal == 0 ? end->status : exit_failure;
  }
  return std::nullopt;
}

/// The worst finding, which comes first.
std::string drain_reason(const FleetNode& node) {
  const FleetFinding& worst = node.findings.front();
  const std::string subject = worst.id.value_or(worst.device.value_or(""));
  const std::string verdict = name_of(worst.verdict) + ": ";
  std::string reason = worst.reason.substr(0, worst.reason.find('\n'));
  if (reason.starts_with(verdict)) reason.erase(0, verdict.size());
  return fmt::format(
      "{}{}{}{}", verdict, subject.empty() ? "" : subject + ": ", reason,
      node.findings.size() > 1 ? fmt::format(" (and {} more)", node.findings.size() - 1) : "");
}

int print_health(const std::string& line, int status) {
  print("assay: " + printable(line) + "\n");
  return status;
}

/// Whether other work on the machine could be its cause.
bool is_about_time(const FleetFinding& finding) {
  return finding.verdict == Health::slow || finding.reason.starts_with(name_of(Status::timeout));
}

bool is_wrong_answer(const FleetFinding& finding) {
  return finding.reason.starts_with(name_of(Status::wrong));
}

/// The reason to drain the node, if its run met one before it was cut short.
std::optional<std::string> find_wrong_answer(Context& context, const RunFolder& run,
                                             double tolerance) {
  if (!run.holds_a_run()) return std::nullopt;
  Fleet fleet = judge_fleet(gather(run.path, context.discovery().registry().workloads), tolerance);
  for (FleetNode& node : fleet.nodes) {
    std::erase_if(node.findings, std::not_fn(is_wrong_answer));
    if (!node.findings.empty()) return drain_reason(node);
  }
  return std::nullopt;
}

int print_unchecked(const std::string& cause) {
  return print_health("not checked: " + cause, exit_inconclusive);
}

int print_busy(const std::string& outcome) {
  return print_unchecked("other work keeps the CPUs busy, and " + outcome);
}

}  // namespace

int check_health(Context& context, RunArguments arguments, const HealthOptions& options) {
  context.diagnostics.require_none();
  if (arguments.source.suites.empty() && arguments.source.workload.empty())
    arguments.source.suites = {"health"};
  const TemporaryFolder scratch;
  arguments.out = scratch.path("run");
  arguments.parallel = true;
  arguments.only_saves = true;
  // Backends take turns on a card, and all of them together could outlast the time limit.
  arguments.planning.selection.each_device_once = true;
  const bool was_busy = is_machine_busy();
  const CheckFiles files{scratch.path("devices"), scratch.path("obstacle")};
  const auto status =
      run_within(options.time_limit, [&] { return run_alone(context, arguments, files); });
  if (status == exit_bad_input) return exit_bad_input;
  if (status == exit_inconclusive) return print_unchecked(read_file(files.obstacle));
  // It has its own limit, as a program that starts during the check may well make that late.
  const auto look_again = [&] { return look_for_other_work(context, files); };
  const bool is_shared = exists(files.devices) &&
                         run_within(std::chrono::seconds(10), look_again) == exit_inconclusive;
  const std::string obstacle = try_read_file(files.obstacle).value_or("");
  const bool is_busy = was_busy || is_machine_busy();
  const RunFolder run{arguments.out};
  if (!status) {
    if (const auto reason = find_wrong_answer(context, run, options.tolerance))
      return print_health(*reason, exit_failure);
    // Time that was spent waiting for another run is no fault of the node.
    if (!obstacle.empty()) return print_unchecked(obstacle);
    const std::string late = "the check did not end within " + exact_time_text(options.time_limit);
    return is_busy ? print_busy(late) : print_health("failed: " + late, exit_failure);
  }
  if (!run.holds_a_run()) return print_health("failed: the check could not start", exit_failure);

  const Workloads& workloads = context.discovery().registry().workloads;
  const RunFolder own{path_from(options.baseline, machine_name())};
  std::optional<FleetDigest> past;
  if (own.holds_a_run()) {
    past = gather(own.path, workloads);
    if (past->fleet().groups.empty())
      throw InputError(Position::of(own.path), "this baseline cannot be read; remove it");
  }
  Fleet fleet =
      judge_fleet(gather(run.path, workloads), options.tolerance, past ? &*past : nullptr);
  FleetNode& node = fleet.nodes.front();
  // The other program may have taken the device's time or its memory, or have faulted on it.
  if (is_shared) std::erase_if(node.findings, std::not_fn(is_wrong_answer));
  const bool is_excused = is_busy && std::erase_if(node.findings, is_about_time) > 0;
  if (!node.findings.empty()) return print_health(drain_reason(node), exit_failure);
  if (is_shared) return print_unchecked(obstacle);
  if (is_excused) return print_busy("it was slow");
  if (past) return print_health("ok", exit_success);
  if (is_busy) return print_busy("this run cannot be the baseline");
  as_input_error([&] {
    make_folder(own.path);
    write_file_atomically(own.journal(), read_file(run.journal()));
  });
  return print_health("ok; this run is now the baseline, in " + own.path, exit_success);
}

}  // namespace assay::host
