// What a case is, and how its rounds are to be judged: all that the journal needs besides them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <assay/value.hpp>

#include "host/system/record.hpp"

namespace assay::host {

enum class RankBy { median, min, mean };
constexpr std::array<std::string_view, 3> names_of(RankBy /*type*/) {
  return {"median", "min", "mean"};
}

/// What a search minimises.
enum class Objective { time, energy };
constexpr std::array<std::string_view, 2> names_of(Objective /*type*/) {
  return {"time", "energy"};
}

/// How far a candidate got in a search.
enum class Stage { none, screened, finalist };
constexpr std::array<std::string_view, 3> names_of(Stage /*type*/) {
  return {"none", "screened", "finalist"};
}

struct Expectation {
  std::string metric;  ///< Or "time": the median, in nanoseconds.
  std::optional<double> min;
  std::optional<double> max;

  ASSAY_FIELDS(metric, min, max)
};

/// What an id shows where a part of a skipped case is unknown.
inline constexpr const char* unknown_part = "-";

/// "cuda:0"
inline std::string device_name(const std::string& backend, std::optional<uint64_t> device) {
  return backend + ":" + (device ? std::to_string(*device) : unknown_part);
}

/// Firmware and the kernel keep a little more memory on one machine or boot than on the next.
inline bool is_same_memory(const Value& bytes, const Value& other_bytes) {
  return bytes.is_number() && other_bytes.is_number() &&
         bytes.real() >= 0.99 * other_bytes.real() && bytes.real() <= 1.01 * other_bytes.real();
}

struct Case {
  uint64_t index = 0;  ///< Its place in the plan.
  std::string id;
  std::string problem;  ///< The id's first part: the workload and its parameters.
  std::string workload;
  Value params;
  std::string backend;
  std::optional<uint64_t> device;
  std::string solution;
  std::string settings;  ///< The id's part after the @.
  bool is_named = true;  ///< False if the suite asked for every solution that serves the problem.
  uint64_t rounds = 1;
  RankBy rank_by = RankBy::median;
  std::optional<std::string> baseline;  ///< Another case's id, or its own.
  std::vector<Expectation> expect;
  Stage stage = Stage::none;
  Objective objective = Objective::time;
  /// True of a suite's own solution of a family's workload: the run gives its shares.
  std::optional<bool> is_scored{};

  std::string device_id() const { return device_name(backend, device); }
  /// `knobs` are in brackets, or empty.
  std::string id_with(const std::string& knobs) const {
    return problem + "/" + device_id() + "/" + solution + knobs +
           (settings.empty() ? "" : "@" + settings);
  }
  /// Cases with the same one are ranked together.
  std::string contest() const {
    return problem + "/" + device_id() + (settings.empty() ? "" : "@" + settings);
  }
  /// The contests with the same one differ only in their parameters.
  std::string family() const { return workload + "/" + device_id() + "@" + settings; }

  static constexpr std::array required_keys{"index", "id"};
  ASSAY_FIELDS(index, id, problem, workload, params, backend, device, solution, settings, is_named,
               rounds, rank_by, baseline, expect, stage, objective, is_scored)
};

}  // namespace assay::host
