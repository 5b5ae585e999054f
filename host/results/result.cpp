#include "host/results/result.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/system/record.hpp"

namespace assay::host {
namespace {

/// A script may have written the document with fewer keys, or taken its samples out.
void supply_missing_keys(Result& result) {
  Case& about = result.about;
  if (const size_t end = about.id.rfind("/" + about.device_id() + "/");
      about.problem.empty() && end != std::string::npos) {
    about.problem = about.id.substr(0, end);
    const size_t mark = about.id.find_last_of("@]/");
    if (about.id[mark] == '@') about.settings = about.id.substr(mark + 1);
  }
  if (result.time && result.round_medians_ns.empty())
    result.round_medians_ns = {result.time->median};
  const size_t samples = result.found.samples_ns.size();
  if (samples == 0 || result.round_samples.empty())
    result.round_samples.assign(samples > 0 ? 1 : 0, samples);
  result.round_batches.resize(result.round_samples.size());
}

double joules_of(const Round& round) {
  const Value& joules = round.metrics["joules_per_op"];
  return joules.is_number() ? joules.real() : INFINITY;
}

}  // namespace

double cost_of(const Round& round, Objective objective) {
  if (is_fault(round.status) || round.samples_ns.empty()) return INFINITY;
  return objective == Objective::time ? median(round.samples_ns) : joules_of(round);
}

double cost_of(const Result& result) {
  const Objective objective = result.about.objective;
  if (!result.time) return cost_of(result.found, objective);
  return objective == Objective::time ? result.time->median : joules_of(result.found);
}

Value result_document(const Result& result) {
  Value document = to_value(result);

  if (const auto& work = result.found.work) {  // The rest of it is for the journal alone.
    document.set("work", Value::Map{{"flops", work->flops},
                                    {"read_bytes", work->read_bytes},
                                    {"write_bytes", work->write_bytes}});
  }
  return document;
}

Result result_from_document(const Value& document) {
  auto result = from_value<Result>(document);
  supply_missing_keys(result);
  const auto& medians = result.round_medians_ns;
  const auto is_time = [](double time_ns) { return time_ns > 0; };
  const bool has_times = result.time && is_time(result.time->median) &&
                         std::ranges::all_of(medians, is_time) &&
                         std::ranges::all_of(result.round_references_ns, is_time);
  const bool is_measured =
      result.found.status == Status::ok || result.found.status == Status::missed;
  const auto& counts = result.round_samples;
  if (result.about.problem.empty() || is_measured != result.time.has_value() ||
      (is_measured && !has_times) ||
      std::accumulate(counts.begin(), counts.end(), uint64_t{0}) !=
          result.found.samples_ns.size()) {
    throw std::invalid_argument("the parts of " + in_quotes(result.about.id) +
                                " do not fit together");
  }
  return result;
}

const Words& host_metrics() {
  static const Words names = split(
      "gflops gbps speedup speedup_low speedup_high enqueue_ns peak_host_bytes peak_device_bytes "
      "peak_gflops peak_gbps compute_units arithmetic_intensity efficiency "
      "tile0_granularity tile1_granularity tiles_per_cu cu_granularity wave_granularity "
      "total_granularity gflops_per_cu joules_per_op gflops_per_watt effective_gbps "
      "cached_write_bytes",
      ' ');
  return names;
}

}  // namespace assay::host
