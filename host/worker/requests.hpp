// What a worker can be asked. Each request names the type of its answer.
#pragma once

#include <variant>

#include "host/abi/problem.hpp"
#include "host/registry/offers.hpp"
#include "host/results/code_report.hpp"
#include "host/results/readings.hpp"
#include "host/system/record.hpp"
#include "host/worker/assignment.hpp"

namespace assay::host {

struct DescribePlugin {
  using Answer = PluginOffers;
  std::string file;
  ASSAY_FIELDS(file)
};

/// Has a definer make a WorkloadOffer or a SolutionOffer of a part of a suite.
template <class Offered>
struct Define {
  using Answer = Offered;
  TableAddress definer;
  ASSAY_FIELDS(definer)
};

struct ListDevices {
  using Answer = Value;  ///< As the backend gave it.
  TableAddress backend;
  bool is_offline = false;  ///< It asks for those of the offline twin: null if there is none.
  ASSAY_FIELDS(backend, is_offline)
};

struct NameLibrary {
  using Answer = Value;  ///< Null if the solution has none.
  TableAddress solution;
  ASSAY_FIELDS(solution)
};

struct PoseProblem {
  using Answer = ProblemOutline;
  TableAddress workload;
  Value params;
  ASSAY_FIELDS(workload, params)
};

struct ShapeProblem {
  using Answer = Value;  ///< The parameters of a problem of about that size.
  TableAddress workload;
  uint64_t elements = 0;
  ASSAY_FIELDS(workload, elements)
};

struct ConvertFile {
  using Answer = Value;  ///< As the importer gave it.
  TableAddress importer;
  std::string path;
  ASSAY_FIELDS(importer, path)
};

struct DeviceAddress {
  TableAddress backend;
  uint32_t index = 0;
  Value facts;
  bool is_offline = false;  ///< The index is among the devices of the offline twin.
  ASSAY_FIELDS(backend, index, facts, is_offline)
};

/// A worker that gets one keeps its device open, and serves no other.
struct CaseOnDevice {
  DeviceAddress device;
  TableAddress workload;
  TableAddress solution;
  Assignment assignment;
  ASSAY_FIELDS(device, workload, solution, assignment)
};

enum class CaseTask {
  measure,      ///< A whole round.
  prepare,      ///< A round up to its timing, which TimePrepared starts.
  sustain,      ///< The start of a load, which RunSlice continues and FinishLoad ends.
  list_knobs,   ///< The round's `knobs` are all that the solution offers.
  run_untimed,  ///< As many operations as the stop rule has iterations, untimed and unchecked.
  compile,      ///< Only into the cache. The round says nothing.
};
constexpr std::array<std::string_view, 6> names_of(CaseTask /*type*/) {
  return {"measure", "prepare", "sustain", "list_knobs", "run_untimed", "compile"};
}

struct RunCase {
  using Answer = Round;
  CaseTask task{};
  CaseOnDevice subject;
  ASSAY_FIELDS(task, subject)
};

struct TimePrepared {
  using Answer = Round;
};

struct InspectCode {
  using Answer = CodeReport;
  CaseOnDevice subject;
  std::string folder;     ///< For the files that plugins keep.
  Duration repeat_for{};  ///< For a profiler.
  ASSAY_FIELDS(subject, folder, repeat_for)
};

/// What a load did for one request.
struct Slice {
  Duration elapsed{};  ///< Since the slice before.
  Duration busy{};
  uint64_t operations = 0;
  uint64_t checks = 0;          ///< All so far.
  std::optional<Round> ending;  ///< If something went wrong.
  ASSAY_FIELDS(elapsed, busy, operations, checks, ending)
};

struct RunSlice {
  using Answer = Slice;
  Duration length{};
  double intensity = 1;
  ASSAY_FIELDS(length, intensity)
};

struct FinishLoad {
  using Answer = Round;
};

struct WatchedDevice {
  std::string id;
  Value facts;
  ASSAY_FIELDS(id, facts)
};

/// From then on the worker reads these devices and no others.
struct ReadSensors {
  using Answer = std::vector<Reading>;  ///< Those since the last request; the last is fresh.
  std::vector<TableAddress> sensors;
  std::vector<WatchedDevice> devices;
  Value our_processes;
  Duration interval{};
  ASSAY_FIELDS(sensors, devices, our_processes, interval)
};

struct StartReport {
  using Answer = Value;  ///< What reporter.h's `open` gave.
  TableAddress reporter;
  std::string kind;
  Value options;
  uint64_t flags = 0;
  ASSAY_FIELDS(reporter, kind, options, flags)
};

struct ReportEvents {
  using Answer = std::string;  ///< What the reporter wrote meanwhile.
  Words events;                ///< Each from `packed_event`.
  ASSAY_FIELDS(events)
};

struct FinishReport {
  using Answer = std::string;
};

// The checks of `plugin check` and `doctor`. One that fails is refused, with the reason.

enum class TableCheck { sizes, roles, sensors, definer };
constexpr std::array<std::string_view, 4> names_of(TableCheck /*type*/) {
  return {"sizes", "roles", "sensors", "definer"};
}

struct CheckTable {
  using Answer = Nothing;
  TableCheck check{};
  TableAddress table;
  ASSAY_FIELDS(check, table)
};

enum class DeviceCheck { opening, copies, refusals };
constexpr std::array<std::string_view, 3> names_of(DeviceCheck /*type*/) {
  return {"opening", "copies", "refusals"};
}

struct CheckDevice {
  using Answer = Nothing;
  DeviceCheck check{};
  DeviceAddress device;
  ASSAY_FIELDS(check, device)
};

enum class CaseCheck { inputs, rejection, rejection_unsolved, sync, timers };
constexpr std::array<std::string_view, 5> names_of(CaseCheck /*type*/) {
  return {"inputs", "rejection", "rejection_unsolved", "sync", "timers"};
}

struct CheckCase {
  using Answer = Nothing;
  CaseCheck check{};
  CaseOnDevice subject;
  ASSAY_FIELDS(check, subject)
};

struct CaseCost {
  Duration setup{};  ///< Compiling, making the inputs, and checking the answer.
  Duration operation{};
  ASSAY_FIELDS(setup, operation)
};

/// Checks one answer, and takes a rough time that needs neither a timer nor a working sync.
struct TryCase {
  using Answer = CaseCost;
  CaseOnDevice subject;
  ASSAY_FIELDS(subject)
};

struct CheckReadings {
  using Answer = Nothing;
  TableAddress sensors;
  Value facts;
  ASSAY_FIELDS(sensors, facts)
};

using AnyRequest =
    std::variant<DescribePlugin, Define<WorkloadOffer>, Define<SolutionOffer>, ListDevices,
                 NameLibrary, PoseProblem, ShapeProblem, RunCase, TimePrepared, RunSlice,
                 FinishLoad, ReadSensors, StartReport, ReportEvents, FinishReport, CheckTable,
                 CheckDevice, CheckCase, ConvertFile, InspectCode, TryCase, CheckReadings>;

}  // namespace assay::host
