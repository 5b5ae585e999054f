#include "host/explain/explain.hpp"

#include <algorithm>
#include <map>

#include "host/analysis/analysis.hpp"
#include "host/explain/bottleneck.hpp"
#include "host/explain/page.hpp"
#include "host/explain/perf.hpp"
#include "host/registry/code_listener.hpp"
#include "host/run/ceiling_probes.hpp"
#include "host/run/device_locks.hpp"
#include "host/run/interrupt.hpp"
#include "host/run/request.hpp"
#include "host/suite/suite_reader.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

constexpr const char* page_name = "explain.txt";
constexpr Duration profile_time = std::chrono::milliseconds(500);

/// A device of an offline backend, which only compiles.
struct OfflineDevice {
  uint32_t index = 0;
  std::optional<Verdict> absence;  ///< Why there is no real one, unless --target asked for this.
};
using OfflineDevices = std::map<std::string, OfflineDevice>;  ///< By the backend's name.

/// Has the plan use an offline backend for each backend that has no device, or that knows `target`.
OfflineDevices assume_offline_devices(Discovery& discovery, const std::string& target) {
  OfflineDevices assumed;
  Words known;
  for (const BackendOffer& backend : discovery.registry().backends) {
    const Value targets = discovery.offline_devices_of(backend);
    for (uint32_t index = 0; index < targets.list().size(); ++index) {
      const Value& facts = targets.list()[index];
      known.push_back(Facts(facts).name().value_or(""));
      if (target.empty() ? index > 0 : known.back() != target) continue;
      const auto absence = target.empty() ? discovery.devices_of(backend).absence : std::nullopt;
      if (target.empty() && !absence) continue;
      discovery.assume_device(backend, facts);
      assumed[backend.name] = {index, absence};
    }
  }
  if (!target.empty() && assumed.empty())
    throw InputError(Position::of("--target"), unknown_name("target", target, known));
  return assumed;
}

/// The first that can be measured, or else compiled; but with a target, the first for that.
PlannedCase choose_case(const Plan& plan, const OfflineDevices& offline, bool has_target) {
  std::vector<const PlannedCase*> cases = cases_in(plan);
  const auto is_offline = [&](const PlannedCase* each) {
    return offline.contains(each->about.backend);
  };
  if (has_target) std::erase_if(cases, std::not_fn(is_offline));
  if (cases.empty()) {
    throw InputError(Position::of("--target"),
                     "it is a target of the backend " + offline.begin()->first +
                         ", which has none of these cases; add --backend");
  }
  const PlannedCase& first = *cases.front();
  std::erase_if(cases, [](const PlannedCase* each) { return each->verdict.has_value(); });
  if (cases.empty())
    throw Failed(first.about.id + " cannot be run: " + first.verdict.value().message);
  PlannedCase chosen = *std::ranges::min(cases, {}, is_offline);
  if (cases.size() > 1) {
    log(LogLevel::terse, "warning: of " + counted(cases.size(), "case") + ", this explains " +
                             chosen.about.id +
                             "; --filter chooses another, and `assay run --dry-run` lists them");
  }
  chosen.about.index = 0;
  chosen.about.baseline.reset();
  chosen.about.expect.clear();
  return chosen;
}

/// What the same device does with nothing to compute, and with as much to stream.
void add_probes(CaseEvidence& evidence, PlannedCase on, const Inventory& inventory) {
  const Result& result = evidence.result.value();
  const auto used = threads_used(result);
  if (used) on.threads = used;
  // A solution that does not say how many threads it starts may start fewer than the probe does.
  if (used || !result.found.method.threads || result.found.details["threading"] == "openmp")
    evidence.empty_launch_ns = probe_launch(on, result.found.method, inventory);
  if (runs_from_cache(result))
    evidence.streaming_gbps =
        probe_streaming(on, result.found.work.value().tensor_bytes, inventory);
}

CodeReport ask_for_code(const PlannedCase& planned, const InspectCode& request,
                        const Words& wrapper = {}) {
  CodeReport code;
  try {
    code = Worker(wrapper, runtime_of(planned)).ask(request, planned.settings->timeout);
  } catch (const Error& error) {
    code.status = status_for(error);
    code.message = error.what();
  }
  if (code.status == Status::skipped && request.subject.device.is_offline) {
    code.notes.emplace_back(
        "Its host code needs a device, so the sizes of its launches are unknown.");
  } else if (code.status != Status::ok) {
    code.notes.push_back("Inspecting its code failed: " + code.message);
  } else if (code.files.empty() && code.kernels.empty() && code.loops.empty()) {
    code.notes.emplace_back(
        "There are no remarks or registers, as no plugin reported compiling this solution.");
  }
  return code;
}

void add_hot_spots(CaseEvidence& evidence, const PerfRecording& perf, const std::string& folder) {
  CodeReport& code = evidence.code;
  if (!code.repeated) return;
  code.files.push_back(
      {name_in(perf.file()), "the samples, with those of compiling and setting up"});
  Words own_libraries;
  for (const KeptFile& file : code.files) {
    if (file.name.ends_with(".so")) own_libraries.push_back(file.name);
  }
  evidence.hot_spots = perf.hot_spots(*code.repeated, own_libraries);
  if (evidence.result.value().found.method.cache == Cache::cold)
    code.notes.emplace_back("The hottest lines are those with a warm cache.");
  const HotSpot& hottest = evidence.hot_spots.front();
  if (hottest.function.empty()) return;
  try {
    const std::string path = free_path(folder, "hottest.s");
    write_file_atomically(path, perf.annotation(hottest));
    code.files.push_back(
        {name_in(path), "the hottest line's function, with each instruction's share"});
  } catch (const Unavailable& failure) {
    code.notes.push_back(std::string("There is no hottest.s, as ") + failure.what());
  }
}

/// Under perf, if the work is the host processor's.
void add_code(CaseEvidence& evidence, const PlannedCase& planned, const std::string& folder) {
  const auto explain_absence = [&](const std::string& cause) {
    evidence.code.notes.push_back("There are no hottest lines, as " + cause + ".");
  };
  InspectCode request{on_its_device(planned), folder};
  std::optional<PerfRecording> perf;
  try {
    if (Facts(evidence.facts).is_cpu() && evidence.result.value().time) perf.emplace(folder);
  } catch (const Unavailable& failure) {
    evidence.code = ask_for_code(planned, request);
    return explain_absence(failure.what());
  }
  if (perf) request.repeat_for = profile_time;
  evidence.code = ask_for_code(planned, request, perf ? perf->wrapper() : Words{});
  try {
    if (perf) add_hot_spots(evidence, *perf, folder);
  } catch (const Unavailable& failure) {
    explain_absence(failure.what());
  }
}

void write_page(const CaseEvidence& evidence, const Suite& suite, const std::string& folder) {
  const std::string page = explanation_page(evidence, real_path(suite.folder));
  write_file_atomically(path_from(folder, page_name), page);
  print(page);
}

int explain_offline(CaseEvidence& evidence, const PlannedCase& planned, const OfflineDevice& device,
                    const Suite& suite, const std::string& folder) {
  as_input_error([&] { RunFolder{folder}.claim(); });
  InspectCode request{on_its_device(planned), folder};
  request.subject.device.index = device.index;
  request.subject.device.is_offline = true;
  evidence.code = ask_for_code(planned, request);
  if (is_fault(evidence.code.status) || evidence.code.files.empty()) {
    throw Failed(planned.about.id + " could not be compiled with no device" +
                 (evidence.code.message.empty() ? "" : ": " + evidence.code.message));
  }
  if (device.absence)
    evidence.code.notes.push_back("There is no device: " + device.absence->message);
  write_page(evidence, suite, folder);
  log(LogLevel::terse, "saved in " + folder);
  return exit_status(true);
}

int explain_measured(CaseEvidence& evidence, const PlannedCase& planned, Run& run,
                     const std::string& folder) {
  run.planned().plan = {{planned}};
  run.planned().refuse_soaks("explain");
  run.open_journal();
  run.measure([&](Supervisor& supervisor) { supervisor.run(run.planned().plan); });
  const RunResults results = analyse(run.journal().read());
  if (!results.run.complete) return run.conclude();

  const Result& result = evidence.result.emplace(results.contests.at(0).at(0));
  const Suite& suite = run.planned().suite;
  const DeviceLocks locks = wait_for_devices({&planned});
  if (result.time && suite.measure_ceilings)
    add_probes(evidence, planned, run.planned().discovery.inventory(true));
  if (result.time || result.found.status == Status::wrong) add_code(evidence, planned, folder);
  if (!suite.measure_ceilings)
    evidence.code.notes.emplace_back(
        "No ceiling was measured, as the suite has `ceilings: false`.");
  evidence.code.files.push_back({name_in(RunFolder{folder}.results()), "the measurement"});
  write_page(evidence, suite, folder);
  return run.conclude();
}

}  // namespace

int explain_case(Context& context, RunArguments arguments, const std::string& target) {
  const std::string folder = absolute_path(arguments.out);
  if (exists(path_from(folder, page_name))) {
    context.diagnostics.error(Position::of("--out"),
                              arguments.out +
                                  " holds an explanation already; name another "
                                  "folder, or remove that one");
  }
  Suite suite = join_suites(read_suites(arguments.source, context.diagnostics));
  const OfflineDevices offline = assume_offline_devices(context.discovery(), target);
  arguments.only_saves = true;
  Run run(context, arguments, std::move(suite));

  PlannedCase planned = choose_case(run.planned().plan, offline, !target.empty());
  Settings settings = *planned.settings;
  if (!settings.counters && !planned.backend->counters.empty()) settings.counters.emplace();
  planned.settings = &settings;

  CaseEvidence evidence{};
  evidence.id = planned.about.id;
  evidence.facts = *planned.facts;
  evidence.counters = planned.backend->counters;
  if (const auto device = offline.find(planned.about.backend); device != offline.end())
    return explain_offline(evidence, planned, device->second, run.planned().suite, folder);
  return explain_measured(evidence, planned, run, folder);
}

}  // namespace assay::host
