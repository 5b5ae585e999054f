// A case with its rounds summed up, and the form that it has in the results document.
#pragma once

#include <optional>
#include <vector>

#include "host/measure/statistics.hpp"
#include "host/results/case.hpp"
#include "host/results/round.hpp"
#include "host/results/run_header.hpp"

namespace assay::host {

inline constexpr uint64_t results_format = 1;

/// In nanoseconds.
struct TimeSummary {
  double median = 0;  ///< Of the rounds' medians, so that every process weighs the same.
  double min = 0;
  double max = 0;
  double mean = 0;
  std::optional<double> stddev;
  double p95 = 0;
  double p99 = 0;
  std::optional<double> ci_low{};  ///< The ends of the median's interval.
  std::optional<double> ci_high{};

  static constexpr bool writes_nulls = true;
  static constexpr std::array required_keys{"median", "min", "max", "mean", "p95", "p99"};
  ASSAY_FIELDS(median, min, max, mean, stddev, p95, p99, ci_low, ci_high)
};

/// What the rounds show of a case beside its rivals.
enum class Standing { fastest, tied, behind };
constexpr std::array<std::string_view, 3> names_of(Standing /*type*/) {
  return {"fastest", "tied", "behind"};
}

struct Roofline {
  std::optional<bool> fits_in_cache{};
  bool above_ceiling = false;
  std::optional<std::string> peak_gflops_source{};
  std::optional<std::string> peak_gbps_source{};
  std::optional<Ceiling> bound{};  ///< None unless all of its ceilings are known.

  static void fields(auto& self, auto&& field) {
    field("fits_in_cache", self.fits_in_cache, Unset::null);
    field("above_ceiling", self.above_ceiling, Unset::omitted_if_default);
    field("peak_gflops_source", self.peak_gflops_source);
    field("peak_gbps_source", self.peak_gbps_source);
    field("bound", self.bound, Unset::null);
  }
};

struct Result {
  Case about;
  Round found;  ///< All its rounds as one, with the metrics that follow from them.
  std::vector<double> round_medians_ns;
  std::vector<double> round_references_ns;  ///< None unless the device is the host's processor.
  std::vector<double> round_joules_per_op;  ///< None unless the objective is energy.
  std::vector<uint64_t> round_samples;      ///< How many of the samples each round took.
  std::vector<std::optional<uint64_t>> round_batches;  ///< The operations in each of those.
  std::optional<TimeSummary> time;  ///< Only for a case that is right and measured.
  int64_t rank = -1;
  std::optional<Standing> standing;    ///< None without a time, or if a search only screened it.
  uint64_t solution_index = 0;         ///< Its place in the plan, among its contest's cases.
  std::optional<uint64_t> try_number;  ///< Its place in the screening of a search, from 1.
  std::optional<std::string> winner;   ///< The id of its contest's case of rank 0.
  std::optional<Roofline> roofline;
  std::string run;  ///< The label of its run, where several stand side by side.

  static constexpr std::array required_keys{"status", "rank"};
  static void fields(auto& self, auto&& field) {
    const Unset if_any = Unset::omitted_if_default;
    field("id", self.about.id);
    field("problem", self.about.problem);
    field("workload", self.about.workload);
    field("params", self.about.params, Unset::empty_map);
    field("backend", self.about.backend);
    field("device", self.about.device, Unset::null);
    field("solution", self.about.solution);
    field("solution_index", self.solution_index);
    field("knobs", self.found.knobs, Unset::empty_map);
    field("settings", self.about.settings);
    field("started", self.found.started);
    field("status", self.found.status);
    field("message", self.found.message);
    field("warnings", self.found.warnings);
    field("validation", self.found.validation);
    field("method", self.found.method);
    field("converged", self.found.converged);
    field("warmup_iterations", self.found.warmup_iterations);
    field("warmup_ns", self.found.warmup_ns);
    field("samples_ns", self.found.samples_ns);
    field("round_medians_ns", self.round_medians_ns);
    field("round_references_ns", self.round_references_ns, if_any);
    field("round_joules_per_op", self.round_joules_per_op, if_any);
    field("round_samples", self.round_samples);
    field("round_batches", self.round_batches);
    field("time_ns", self.time, Unset::null);
    field("work", self.found.work, Unset::null);
    field("metrics", self.found.metrics, Unset::empty_map);
    field("rank", self.rank);
    field("standing", self.standing);
    field("winner", self.winner, Unset::null);
    field("tuning", self.about.stage, if_any);
    field("try", self.try_number);
    field("objective", self.about.objective, if_any);
    field("run", self.run, if_any);
    field("rank_by", self.about.rank_by, if_any);
    field("baseline", self.about.baseline);
    field("roofline", self.roofline);
    field("tensors", self.found.tensors);
    field("details", self.found.details);
    field("sensors", self.found.sensors);
    field("series", self.found.series);
    field("log", self.found.log, if_any);
    field("dump", self.found.dump);
  }
};

/// The cases that are ranked together: the fastest first, and those without a time last.
using Contest = std::vector<Result>;

struct RunResults {
  RunHeader run;
  std::vector<Contest> contests;
};

/// What a search minimises: nanoseconds, or joules. Infinite if there is none. A candidate that was
/// dropped unchecked has one, though it has no time to show.
double cost_of(const Round& round, Objective objective);
double cost_of(const Result& result);

/// An element of the document's `results`.
Value result_document(const Result& result);
/// One that gives the same document again. Throws if it is not such an element.
Result result_from_document(const Value& document);

/// The names that the host itself may put into `metrics`.
const Words& host_metrics();

}  // namespace assay::host
