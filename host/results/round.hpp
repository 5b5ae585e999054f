// What one process found for one case.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <assay/value.hpp>

#include "common/words.hpp"
#include "host/measure/method.hpp"
#include "host/system/clock.hpp"
#include "host/system/log.hpp"
#include "host/system/record.hpp"

namespace assay::host {

enum class Status { ok, missed, wrong, failed, crashed, timeout, skipped };
constexpr std::array<std::string_view, 7> names_of(Status /*type*/) {
  return {"ok", "missed", "wrong", "failed", "crashed", "timeout", "skipped"};
}
constexpr bool is_fault(Status status) { return status != Status::ok && status != Status::skipped; }

/// The status of a case that a plugin's call ended.
constexpr Status status_for(assay_status ending) {
  switch (ending) {
    case ASSAY_OK: return Status::ok;
    case ASSAY_UNSUPPORTED:
    case ASSAY_UNAVAILABLE: return Status::skipped;
    case ASSAY_WRONG: return Status::wrong;
    default: return Status::failed;
  }
}

/// In the order of workload.h's ASSAY_CEILING values.
enum class Ceiling { none, arithmetic, memory, apart };
constexpr std::array<std::string_view, 4> names_of(Ceiling /*type*/) {
  return {"none", "arithmetic", "memory", "apart"};
}

/// What one operation does.
struct Work {
  uint64_t flops = 0;
  uint64_t read_bytes = 0;
  uint64_t write_bytes = 0;
  uint64_t tensor_bytes = 0;  ///< All that must stay in a cache for it to run from there.
  std::string arithmetic;     ///< The type of the FLOPs.
  Ceiling measures = Ceiling::none;

  double bytes_moved() const {
    return static_cast<double>(read_bytes) + static_cast<double>(write_bytes);
  }

  ASSAY_FIELDS(flops, read_bytes, write_bytes, tensor_bytes, arithmetic, measures)
};

/// When the samples were taken, on the clock that every process of a machine shares.
struct TimedSpan {
  Duration from{};
  Duration to{};
  uint64_t operations = 0;

  ASSAY_FIELDS(from, to, operations)
};

/// What a plugin logged or printed.
struct LogEntry {
  LogLevel level = LogLevel::normal;
  std::string text;

  ASSAY_FIELDS(level, text)
};

enum class CheckVerdict { not_run, passed, failed };
constexpr std::array<std::string_view, 3> names_of(CheckVerdict /*type*/) {
  return {"not_run", "passed", "failed"};
}

/// How the answer was checked. Only checks that passed have more than the verdict.
struct Validation {
  CheckVerdict verdict = CheckVerdict::not_run;
  std::optional<uint64_t> checks{};
  std::optional<uint64_t> digests{};
  std::optional<std::string> coverage{};
  std::optional<double> error_of_bound{};
  std::optional<double> rms_tolerance{};  ///< The solution's own.
  std::optional<double> rms_error{};

  static void fields(auto& self, auto&& field) {
    field("verdict", self.verdict);
    field("checks", self.checks);
    field("digests", self.digests);
    field("coverage", self.coverage);
    field("error_of_bound", self.error_of_bound, self.checks ? Unset::null : Unset::omitted);
    field("rms_tolerance", self.rms_tolerance);
    field("rms_error", self.rms_error);
  }
};

/// How a round was timed. It has a strategy once assay has begun to time it.
struct MethodUsed {
  std::optional<std::string> strategy{};  ///< A Strategy's name, or "load".
  std::optional<std::string> timer{};
  std::optional<Cache> cache{};
  std::optional<uint64_t> batch{};
  std::optional<bool> sync_after_op{};
  std::optional<uint64_t> threads{};
  std::optional<uint64_t> parallel{};  ///< How many devices were measured at once.
  std::optional<double> intensity{};   ///< That of a load.
  Value other_keys{};

  static void fields(auto& self, auto&& field) {
    const Unset until_known = self.strategy ? Unset::null : Unset::omitted;
    field("strategy", self.strategy);
    field("timer", self.timer, until_known);
    field("cache", self.cache);
    field("batch", self.batch, until_known);
    field("sync_after_op", self.sync_after_op);
    field("threads", self.threads);
    field("parallel", self.parallel);
    field("intensity", self.intensity);
    field(other_keys_name, self.other_keys);
  }
};

struct TensorLayout {
  std::string name;
  std::string role;
  std::string dtype;
  std::vector<uint64_t> sizes;
  std::vector<uint64_t> strides;  ///< In elements.
  ASSAY_FIELDS(name, role, dtype, sizes, strides)
};

/// A tensor's elements around a wrong one.
struct TensorWindow {
  std::string name;
  uint64_t first = 0;
  std::vector<Value> values;        ///< Each is a number, "nan", "inf" or "-inf".
  std::optional<uint64_t> wrong{};  ///< The index of the wrong element, if it is in this tensor.
  Value expected{};                 ///< What that should be, if it is known.
  ASSAY_FIELDS(name, first, values, wrong, expected)
};
using Dump = std::vector<TensorWindow>;

/// A round that ends early has what was known by then.
struct Round {
  std::string started;
  Duration took{};  ///< With all its preparing and checking.
  Status status = Status::ok;
  std::string message;
  bool declined = false;  ///< Skipped because the solution does not serve this problem.
  Words warnings;
  Validation validation;
  MethodUsed method;
  Value knobs;
  Value details;
  std::optional<std::vector<TensorLayout>> tensors;
  std::optional<Work> work;
  bool converged = false;
  uint64_t warmup_iterations = 0;
  std::optional<std::vector<double>> warmup_ns;
  std::vector<double> samples_ns;
  std::optional<TimedSpan> timed;
  std::optional<double> reference_ns;  ///< The time of the host's reference kernel, just after.
  /// The quartiles of the case's earlier rounds that met the machine at another speed.
  std::optional<std::vector<double>> other_speeds_ns;
  Value metrics;  ///< Numbers that do not follow from the samples and the work.
  Value sensors;
  Value series;
  std::vector<LogEntry> log;
  std::optional<Dump> dump;  ///< Only for a wrong answer.

  static constexpr std::array required_keys{"status"};
  ASSAY_FIELDS(started, took, status, message, declined, warnings, validation, method, knobs,
               details, tensors, work, converged, warmup_iterations, warmup_ns, samples_ns, timed,
               reference_ns, other_speeds_ns, metrics, sensors, series, log, dump)
};

/// Why a round of a search for the least energy fails.
inline constexpr const char* no_energy_reading =
    "the sensors gave no energy for it; they need an energy counter, and a device that is busy for "
    "nine tenths of the round";

/// One that has gone wrong already keeps its status, and gains the cause.
inline void fail(Round& round, const std::string& cause) {
  round.message = is_fault(round.status) ? round.message + "; " + cause : cause;
  if (!is_fault(round.status)) round.status = Status::failed;
  round.declined = false;
}

}  // namespace assay::host
