#include "host/worker/serve.hpp"

#include <cstdio>
#include <mutex>

#include <fcntl.h>
#include <unistd.h>

#include "common/files.hpp"
#include "common/process.hpp"
#include "host/abi/problem.hpp"
#include "host/registry/loader.hpp"
#include "host/registry/ranks_service.hpp"
#include "host/registry/services.hpp"
#include "host/registry/source_list.hpp"
#include "host/system/log.hpp"
#include "host/system/platform.hpp"
#include "host/system/record.hpp"
#include "host/worker/device_checks.hpp"
#include "host/worker/inspect_code.hpp"
#include "host/worker/open_report.hpp"
#include "host/worker/openmp_limits.hpp"
#include "host/worker/pinning.hpp"
#include "host/worker/protocol.hpp"
#include "host/worker/run_round.hpp"
#include "host/worker/sampler.hpp"
#include "host/worker/sustained.hpp"
#include "host/worker/table_checks.hpp"

namespace assay::host {
namespace {

const assay_backend* backend_at(const TableAddress& address, bool is_offline) {
  return is_offline ? offline_twin_of(address) : &table_at(&LoadedPlugin::backends, address);
}

void send(const WorkerMessage& message) {
  static std::mutex sending;  // A plugin's threads may log.
  const std::lock_guard lock(sending);
  write_all(channel_descriptor, frame(message), "cannot reach the supervisor");
}

/// The wait has no time limit: the rank that it waits for has its own.
Agreement agree_with_ranks(const Agreement& own, SharedStatus& shared_status) {
  const std::string step = shared_status.step();
  const Duration expected = shared_status.expected();
  shared_status.begin_step(step, std::chrono::hours(24));
  send(own);
  make_progress_until_readable(channel_descriptor);
  std::string received;
  while (read_some(channel_descriptor, received, "cannot hear the supervisor") > 0) {
    if (const auto agreed = take_message<Value>(received)) {
      shared_status.begin_step(step, expected);
      return from_value<Agreement>(*agreed);
    }
  }
  _exit(0);
}

class Server {
 public:
  Value answer(const AnyRequest& request) {
    shared_status_.begin_step("loading plugins");
    return std::visit(
        [&]<class Kind>(const Kind& asked) { return to_value<typename Kind::Answer>(run(asked)); },
        request);
  }

  void wait_for_request() { sampler_.sample_until_readable(channel_descriptor); }

 private:
  static PluginOffers run(const DescribePlugin& asked) { return describe_plugin(asked.file); }
  static WorkloadOffer run(const Define<WorkloadOffer>& asked) {
    return describe_workload(asked.definer);
  }
  static SolutionOffer run(const Define<SolutionOffer>& asked) {
    return describe_solution(asked.definer);
  }

  static Value run(const ConvertFile& asked) {
    const assay_importer& importer = table_at(&LoadedPlugin::importers, asked.importer);
    return call(importer.convert, importer.data, asked.path.c_str());
  }

  Value run(const ListDevices& asked) {
    const assay_backend* backend = backend_at(asked.backend, asked.is_offline);
    shared_status_.begin_step("listing devices");
    return backend != nullptr ? call(backend->list_devices, backend->data) : Value();
  }

  static Value run(const NameLibrary& asked) {
    const assay_solution& solution = solution_at(asked.solution);
    return solution.library != nullptr ? call(solution.library, solution.data) : Value();
  }

  ProblemOutline run(const PoseProblem& asked) {
    const assay_workload& workload = workload_at(asked.workload);
    shared_status_.begin_step("posing a problem");
    ProblemOutline outline;
    outline.files = sources_added_by([&] {
      if (workload.validate != nullptr) {
        call(workload.validate, workload.data, ValueView(asked.params).get());
        return;
      }
      const PosedProblem problem(workload, asked.params);
      outline.tensors = names_of_each(problem.tensors());
      if (const assay_problem& table = problem.table(); table.derived != nullptr)
        outline.derived = call(table.derived, table.state);
    });
    return outline;
  }

  static Value run(const ShapeProblem& asked) {
    const assay_workload& workload = workload_at(asked.workload);
    return call(workload.shape, workload.data, asked.elements);
  }

  Round run(const RunCase& asked) {
    const Order order = order_for(asked.subject);
    switch (asked.task) {
      case CaseTask::prepare: return prepared_.emplace(order).so_far();
      case CaseTask::sustain: return with_device_warnings(sustained_.emplace(order).round());
      case CaseTask::list_knobs: return list_knobs(order);
      case CaseTask::run_untimed: return launch_untimed(order);
      case CaseTask::compile: return compile_ahead(order);
      case CaseTask::measure: break;
    }
    return with_device_warnings(run_round(order));
  }

  CodeReport run(const InspectCode& asked) { return inspect_code(order_for(asked.subject), asked); }

  Round run(TimePrepared /*asked*/) { return with_device_warnings(prepared_.value().run()); }
  Slice run(const RunSlice& asked) { return sustained_.value().run(asked.length, asked.intensity); }
  Round run(FinishLoad /*asked*/) { return with_device_warnings(sustained_.value().finish()); }

  std::vector<Reading> run(const ReadSensors& asked) {
    shared_status_.begin_step("reading sensors");
    return sampler_.answer(asked);
  }

  Value run(const StartReport& asked) {
    const assay_reporter& reporter = table_at(&LoadedPlugin::reporters, asked.reporter);
    shared_status_.begin_step("reporting");
    return report_.emplace(reporter, asked.kind, asked.options, asked.flags).wants();
  }

  std::string run(const ReportEvents& asked) {
    shared_status_.begin_step("reporting");
    return report_.value().send(asked.events);
  }

  std::string run(FinishReport /*asked*/) {
    shared_status_.begin_step("reporting");
    return report_.value().close();
  }

  static Nothing run(const CheckTable& asked) {
    const TableAddress& table = asked.table;
    switch (asked.check) {
      case TableCheck::sizes: check_sizes(table.file); break;
      case TableCheck::roles: check_roles(table.file); break;
      case TableCheck::sensors:
        check_refuses_foreign(table_at(&LoadedPlugin::sensors, table));
        break;
      case TableCheck::definer: check_refuses_foreign(table_at(&LoadedPlugin::definers, table));
    }
    return {};
  }

  Nothing run(const CheckDevice& asked) {
    const auto& [backend, index, facts, is_offline] = asked.device;
    shared_status_.begin_step("opening the device");
    const OpenDevice device(*backend_at(backend, is_offline), index, facts);
    shared_status_.begin_step("probing the device");
    if (asked.check == DeviceCheck::copies) check_copies(device);
    if (asked.check == DeviceCheck::refusals) check_refusals(device);
    shared_status_.begin_step("closing the device");
    return {};
  }

  Nothing run(const CheckCase& asked) {
    const Order order = order_for(asked.subject);
    switch (asked.check) {
      case CaseCheck::inputs: check_inputs(order.workload, order.assignment.params); break;
      case CaseCheck::rejection: check_rejection(order, /*works=*/true); break;
      case CaseCheck::rejection_unsolved: check_rejection(order, /*works=*/false); break;
      case CaseCheck::sync: check_sync(order); break;
      case CaseCheck::timers: check_timers(order);
    }
    return {};
  }

  CaseCost run(const TryCase& asked) { return try_case(order_for(asked.subject)); }

  Nothing run(const CheckReadings& asked) {
    shared_status_.begin_step("reading sensors");
    check_readings(table_at(&LoadedPlugin::sensors, asked.sensors), asked.facts);
    return {};
  }

  Order order_for(const CaseOnDevice& subject) {
    const assay_workload& workload = workload_at(subject.workload);
    const assay_solution& solution = solution_at(subject.solution);
    if (!device_) {
      const auto& [backend, index, facts, is_offline] = subject.device;
      // A suite's time limit may be set for its operations, and be less than a driver needs.
      shared_status_.begin_step("opening the device", std::chrono::seconds(5));
      if (subject.assignment.rank) {
        become_rank(subject.device, *subject.assignment.rank);
      } else {
        pin_near(facts);
        device_.emplace(*backend_at(backend, is_offline), index, facts);
      }
      for (const std::string& warning : take_plugin_warnings()) device_warnings_.push_back(warning);
    }
    lockstep().barrier = {};  // That of the case before.
    return {*device_, workload, solution, subject.assignment, shared_status_};
  }

  /// The supervisor may be on another node, so of the device's facts it gives only the threads.
  void become_rank(const DeviceAddress& address, const RankPlace& place) {
    const assay_backend& backend = *backend_at(address.backend, address.is_offline);
    const Value listed = call(backend.list_devices, backend.data);
    if (address.index >= listed.list().size())
      throw Failed("its node has only " + counted(listed.list().size(), "such device"));
    Value facts = listed.list()[address.index];
    if (facts.has("threads")) facts.set("threads", address.facts["threads"]);
    const CpuSet cpus = allowed_cpus();
    pin_near(facts);
    device_.emplace(backend, address.index, facts);
    // A backend would pin every rank to the same CPU.
    if (device_->is_cpu() && !pin_to_share(cpus, place.local_rank, place.local_ranks)) {
      device_warnings_.push_back(counted(place.local_ranks, "rank") + " share " +
                                 counted(cpus.count(), "CPU") +
                                 ", so times include their waiting; lower `ranks`");
    }
    lockstep() = {place.rank, place.ranks,
                  [this](const Agreement& own) { return agree_with_ranks(own, shared_status_); }};
  }

  Round with_device_warnings(Round round) const {
    round.warnings.insert(round.warnings.begin(), device_warnings_.begin(), device_warnings_.end());
    return round;
  }

  SharedStatus shared_status_{Descriptor(shared_status_descriptor, "the shared status")};
  std::optional<OpenDevice> device_;
  Words device_warnings_;  ///< From opening it, so they hold for every case on it.
  std::optional<PreparedRound> prepared_;
  std::optional<Sustained> sustained_;
  std::optional<OpenReport> report_;
  Sampler sampler_;
};

WorkerMessage reply_to(const AnyRequest& request, Server& server) {
  WorkerMessage reply;
  Reply failure;
  try {
    failure.check(guarded(failure.sink(), [&] { reply = Answered{server.answer(request)}; }));
  } catch (const Error& error) {
    reply = Refused{error.status(), error.what()};
  }
  for (const std::string& warning : take_plugin_warnings())
    log(LogLevel::terse, "warning: " + warning);
  return reply;
}

}  // namespace

void serve(bool is_wrapped) {
  set_process_name("assay worker");
  die_when_closed(liveness_descriptor);
  die_with_parent();  // In case a plugin closes the liveness pipe.
  raise_oom_score();
  unset_openmp_limits();
  for (const int ours : {channel_descriptor, shared_status_descriptor, liveness_descriptor}) {
    fcntl(ours, F_SETFD, FD_CLOEXEC);
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  redirect_log([](LogLevel level, std::string_view text) {
    send(LogEntry{level, std::string(text)});
  });
  {
    Server server;
    std::string received;
    while (read_some(channel_descriptor, received, "cannot hear the supervisor") > 0) {
      if (const auto request = take_message<AnyRequest>(received)) {
        const WorkerMessage reply = reply_to(*request, server);
        std::fflush(stdout);
        send(reply);
        server.wait_for_request();
      }
    }
  }
  if (is_wrapped) std::exit(0);
  _exit(0);  // Drivers' exit handlers may hang or crash, and have nothing left to do.
}

void serve_if_wrapped() {
  const auto level = environment(wrapped_worker_variable);
  if (!level) return;
  unsetenv(wrapped_worker_variable);
  set_log_level(enum_named<LogLevel>(*level).value_or(LogLevel::normal));
  serve(/*is_wrapped=*/true);
}

}  // namespace assay::host
