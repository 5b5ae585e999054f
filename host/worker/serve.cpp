#include "host/worker/serve.hpp"

#include <cstdio>
#include <mutex>

#include <fcntl.h>
#include <unistd.h>

#include "common/process.hpp"
#include "host/abi/problem.hpp"
#include "host/registry/loader.hpp"
#include "host/registry/services.hpp"
#include "host/system/log.hpp"
#include "host/system/platform.hpp"
#include "host/system/record.hpp"
#include "host/worker/conformance_checks.hpp"
#include "host/worker/open_report.hpp"
#include "host/worker/openmp_limits.hpp"
#include "host/worker/pinning.hpp"
#include "host/worker/protocol.hpp"
#include "host/worker/run_round.hpp"
#include "host/worker/sampler.hpp"
#include "host/worker/sustained.hpp"

namespace assay::host {
namespace {

class Server {
 public:
  Value answer(const Value& request) {
    shared_status_.begin_step("loading plugins");
    const std::string& task = request["do"].text();
    if (request.has("assignment")) return take_order(task, from_value<RoundRequest>(request));
    if (request.has("table"))
      return ask_table(task, from_value<TableAddress>(request["table"]), request);
    if (task == "slice") {
      return to_value(sustained_.value().run(from_value<Duration>(request["length_ns"]),
                                             request["intensity"].real()));
    }
    if (task == "time") return to_value(with_device_warnings(prepared_.value().run()));
    if (task == "finish") return to_value(with_device_warnings(sustained_.value().finish()));
    if (task == "sense") {
      shared_status_.begin_step("reading sensors");
      return to_value(sampler_.answer(from_value<SenseRequest>(request)));
    }
    shared_status_.begin_step("reporting");
    if (task == "events") return report_.value().send(request["events"].text());
    if (task == "close_report") return report_.value().close();
    throw Failed("a worker cannot " + task);
  }

  void wait_for_request() { sampler_.sample_until_readable(channel_descriptor); }

 private:
  Value ask_table(const std::string& task, const TableAddress& address, const Value& request) {
    if (task == "describe") return to_value(describe_plugin(address.file));
    if (task == "define_workload") return to_value(describe_workload(address));
    if (task == "define_solution") return to_value(describe_solution(address));
    if (task == "devices") return devices(table_at(&LoadedPlugin::backends, address));
    if (task == "library") return library(solution_at(address));
    if (task == "pose") return pose(workload_at(address), request["params"]);
    if (task == "shape")
      return call(workload_at(address).shape, workload_at(address).data,
                  request["elements"].count());
    if (task == "open_report")
      return open_report(table_at(&LoadedPlugin::reporters, address), request);
    if (!request.has("facts")) {
      check_table(task, address);
      return {};
    }
    shared_status_.begin_step("opening the device");
    const OpenDevice device(table_at(&LoadedPlugin::backends, address),
                            static_cast<uint32_t>(request["device"].otherwise(0).count()),
                            request["facts"]);
    shared_status_.begin_step("probing the device");
    check_device(task, device);
    shared_status_.begin_step("closing the device");
    return {};
  }

  Value devices(const assay_backend& backend) {
    shared_status_.begin_step("listing devices");
    return call(backend.list_devices, backend.data);
  }

  static Value library(const assay_solution& solution) {
    return solution.library != nullptr ? call(solution.library, solution.data) : Value();
  }

  /// Answers with the names of its tensors.
  Value pose(const assay_workload& workload, const Value& params) {
    shared_status_.begin_step("posing a problem");
    const PosedProblem posed(workload, params);
    return to_value(names_of_each(posed.tensors()));
  }

  Value open_report(const assay_reporter& reporter, const Value& request) {
    shared_status_.begin_step("reporting");
    return report_
        .emplace(reporter, request["kind"].text(), request["options"], request["flags"].count())
        .wants();
  }

  Value take_order(const std::string& task, const RoundRequest& request) {
    const assay_workload& workload = workload_at(request.workload);
    const assay_solution& solution = solution_at(request.solution);
    if (!device_) {
      // A suite's time limit may be set for its operations, and be less than a driver needs.
      shared_status_.begin_step("opening the device", std::chrono::seconds(5));
      pin_near(request.facts);
      device_.emplace(table_at(&LoadedPlugin::backends, request.backend), request.device,
                      request.facts);
      device_warnings_ = take_plugin_warnings();
    }
    const Order order{*device_, workload, solution, request.assignment, shared_status_};
    if (task == "round") return to_value(with_device_warnings(run_round(order)));
    if (task == "prepare") return to_value(prepared_.emplace(order).so_far());
    if (task == "sustain") return to_value(with_device_warnings(sustained_.emplace(order).round()));
    if (task == "knobs") return to_value(list_knobs(order));
    if (task == "launch_once") return to_value(launch_once(order));
    check_case(task, order);
    return {};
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

void send(const Value& message) {
  static std::mutex sending;  // A plugin's threads may log.
  const std::lock_guard lock(sending);
  write_all(channel_descriptor, frame(message), "cannot reach the supervisor");
}

Value reply_to(const Value& request, Server& server) {
  Value reply;
  Reply failure;
  try {
    failure.check(guarded(failure.sink(), [&] { reply.set("answer", server.answer(request)); }));
  } catch (const Error& error) {
    reply = Value::Map{{"cause", error.what()}, {"status", error.status()}};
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
  volunteer_for_oom_killer();
  unset_openmp_limits();
  for (const int ours : {channel_descriptor, shared_status_descriptor, liveness_descriptor}) {
    fcntl(ours, F_SETFD, FD_CLOEXEC);
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  divert_log([](LogLevel level, std::string_view text) {
    send(Value::Map{{"log", text}, {"level", name_of(level)}});
  });
  {
    Server server;
    std::string received;
    while (read_some(channel_descriptor, received, "cannot hear the supervisor") > 0) {
      if (const auto request = take_message(received)) {
        const Value reply = reply_to(*request, server);
        std::fflush(stdout);
        send(reply);
        server.wait_for_request();
      }
    }
  }
  if (is_wrapped) std::exit(0);
  _exit(0);  // Drivers' exit handlers may hang or crash, and have nothing left to do.
}

}  // namespace assay::host
