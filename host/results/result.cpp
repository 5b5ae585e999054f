#include "host/results/result.hpp"

#include "host/system/record.hpp"

namespace assay::host {
namespace {

Value time_document(const TimeSummary& time) {
  return Value::Map{{"median", time.median},
                    {"min", time.min},
                    {"max", time.max},
                    {"mean", time.mean},
                    {"stddev", to_value(time.stddev)},
                    {"p95", time.p95},
                    {"p99", time.p99},
                    {"ci_low", time.interval ? time.interval->low : Value()},
                    {"ci_high", time.interval ? time.interval->high : Value()}};
}

Value work_document(const Work& work) {
  return Value::Map{
      {"flops", work.flops}, {"read_bytes", work.read_bytes}, {"write_bytes", work.write_bytes}};
}

}  // namespace

Value result_document(const Result& result) {
  const Case& about = result.about;
  const Round& found = result.found;
  const Value no_keys = Value::Map{};
  Value::Map document;
  const auto add = [&](const char* key, Value value) {
    document.emplace_back(key, std::move(value));
  };
  add("id", about.id);
  add("problem", about.problem);
  add("workload", about.workload);
  add("params", about.params.otherwise(no_keys));
  add("backend", about.backend);
  add("device", to_value(about.device));
  add("solution", about.solution);
  add("solution_index", result.solution_index);
  add("knobs", found.knobs.otherwise(no_keys));
  add("settings", about.settings);
  add("started", found.started);
  add("status", name_of(found.status));
  add("message", found.message);
  add("warnings", to_value(found.warnings));
  add("validation", found.validation.otherwise(Value::Map{{"verdict", "not_run"}}));
  add("method", found.method.otherwise(no_keys));
  add("converged", found.converged);
  add("warmup_iterations", found.warmup_iterations);
  if (found.warmup_ns) add("warmup_ns", to_value(found.warmup_ns));
  add("samples_ns", to_value(found.samples_ns));
  add("round_medians_ns", to_value(result.round_medians_ns));
  add("round_samples", to_value(result.round_samples));
  add("time_ns", result.time ? time_document(*result.time) : Value());
  add("work", found.work ? work_document(*found.work) : Value());
  add("metrics", found.metrics.otherwise(no_keys));
  add("rank", result.rank);
  add("winner", to_value(result.winner));
  if (about.stage != Stage::none) add("tuning", name_of(about.stage));
  if (about.baseline) add("baseline", *about.baseline);
  if (!result.roofline.is_null()) add("roofline", result.roofline);
  if (!found.tensors.is_null()) add("tensors", found.tensors);
  if (!found.details.is_null()) add("details", found.details);
  if (!found.log.empty()) add("log", to_value(found.log));
  if (!found.dump.is_null()) add("dump", found.dump);
  return document;
}

const Words& host_metrics() {
  static const Words names = split(
      "gflops gbps speedup speedup_low speedup_high enqueue_ns peak_host_bytes peak_device_bytes "
      "peak_gflops peak_gbps compute_units arithmetic_intensity efficiency "
      "tile0_granularity tile1_granularity tiles_per_cu cu_granularity wave_granularity "
      "total_granularity gflops_per_cu",
      ' ');
  return names;
}

}  // namespace assay::host
