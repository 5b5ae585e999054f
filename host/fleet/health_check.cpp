#include "host/fleet/health_check.hpp"

#include <cstdlib>
#include <thread>

#include <fmt/core.h>
#include <unistd.h>

#include <assay/text.hpp>

#include "common/process.hpp"
#include "common/temporary_folder.hpp"
#include "host/fleet/gathering.hpp"
#include "host/fleet/verdicts.hpp"
#include "host/run/header.hpp"
#include "host/run/heartbeat.hpp"
#include "host/run/interrupt.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/cpu_load.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

/// Returns the run's exit status, or nothing if it was killed at the limit. Its workers die with
/// it.
std::optional<int> run_within(Duration limit, Context& context, const RunArguments& arguments,
                              const std::string& waiting_file) {
  const auto deadline = Clock::now() + limit;
  const Process child([&] {
    if (log_level() == LogLevel::normal) set_log_level(LogLevel::error);  // Its folder is not kept.
    listen_to_heartbeat([&](uint64_t /*done*/, uint64_t /*total*/, const std::string& obstacle) {
      if (!obstacle.empty()) write_file_atomically(waiting_file, obstacle);
    });
    _exit(status_of([&] { return run_suites(context, arguments); }));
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

int print_busy(const std::string& outcome) {
  return print_health("not checked: other work keeps the CPUs busy, and " + outcome,
                      exit_inconclusive);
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
  const auto status = run_within(options.time_limit, context, arguments, scratch.path("waiting"));
  const bool is_busy = was_busy || is_machine_busy();
  if (!status) {
    // Time that was spent waiting for another run is no fault of the node.
    const std::string obstacle = try_read_file(scratch.path("waiting")).value_or("");
    if (!obstacle.empty()) return print_health("not checked: " + obstacle, exit_inconclusive);
    const std::string late = "the check did not end within " + exact_time_text(options.time_limit);
    return is_busy ? print_busy(late) : print_health("failed: " + late, exit_failure);
  }
  const RunFolder run{arguments.out};
  if (status == exit_bad_input) return exit_bad_input;
  if (!run.holds_a_run()) return print_health("failed: the check could not start", exit_failure);

  const Workloads& workloads = context.discovery().registry().workloads;
  const RunFolder own{path_from(options.baseline, machine_name())};
  std::optional<FleetDigest> past;
  Fleet fleet = judge_fleet(gather(run.path, workloads), options.tolerance);
  if (own.holds_a_run()) {
    past = gather(own.path, workloads);
    if (past->fleet().groups.empty())
      throw InputError(Position::of(own.path), "this baseline cannot be read; remove it");
    fleet = judge_fleet(gather(run.path, workloads), options.tolerance, &*past);
  }
  FleetNode& node = fleet.nodes.front();
  const bool is_excused = is_busy && std::erase_if(node.findings, is_about_time) > 0;
  if (!node.findings.empty()) return print_health(drain_reason(node), exit_failure);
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
