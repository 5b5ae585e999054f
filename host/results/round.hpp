// What one process found for one case.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <assay/value.hpp>

#include "common/words.hpp"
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

/// A round that ends early has what was known by then.
struct Round {
  std::string started;
  Duration took{};  ///< With all its preparing and checking.
  Status status = Status::ok;
  std::string message;
  bool declined = false;  ///< Skipped because the solution does not serve this problem.
  Words warnings;
  Value validation;
  Value method;
  Value knobs;
  Value details;
  Value tensors;
  std::optional<Work> work;
  bool converged = false;
  uint64_t warmup_iterations = 0;
  std::optional<std::vector<double>> warmup_ns;
  std::vector<double> samples_ns;
  std::optional<TimedSpan> timed;
  std::optional<double> reference_ns;  ///< The time of the host's reference kernel, just after.
  Value metrics;  ///< Numbers that do not follow from the samples and the work.
  Value sensors;
  Value series;
  std::vector<LogEntry> log;
  Value dump;  ///< The tensors around a wrong answer.

  ASSAY_FIELDS(started, took, status, message, declined, warnings, validation, method, knobs,
               details, tensors, work, converged, warmup_iterations, warmup_ns, samples_ns, timed,
               reference_ns, metrics, sensors, series, log, dump)
};

/// One that has gone wrong already keeps its status, and gains the cause.
inline void fail(Round& round, const std::string& cause) {
  round.message = is_fault(round.status) ? round.message + "; " + cause : cause;
  if (!is_fault(round.status)) round.status = Status::failed;
  round.declined = false;
}

}  // namespace assay::host
