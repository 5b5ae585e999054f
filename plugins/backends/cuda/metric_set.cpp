#include "metric_set.hpp"

#include <algorithm>

namespace assay::cuda {
namespace {

struct HostApi {
  const Library& library = cupti_with_profiler();
  ASSAY_IMPORT(library, cuptiProfilerHostInitialize);
  ASSAY_IMPORT(library, cuptiProfilerHostDeinitialize);
  ASSAY_IMPORT(library, cuptiProfilerHostConfigAddMetrics);
  ASSAY_IMPORT(library, cuptiProfilerHostGetConfigImageSize);
  ASSAY_IMPORT(library, cuptiProfilerHostGetConfigImage);
  ASSAY_IMPORT(library, cuptiProfilerHostEvaluateToGpuValues);
};

const HostApi& host_api() {
  static const HostApi opened;
  return opened;
}

}  // namespace

const Library& cupti_with_profiler() {
  const std::string& file = cupti().library.file();
  const std::string folder = file.substr(0, file.rfind('/') + 1);
  for (const char* part : {"libnvperf_host.so", "libnvperf_target.so"}) {
    if (!folder.empty()) dlopen((folder + part).c_str(), RTLD_NOW | RTLD_LOCAL);
  }
  return cupti().library;
}

MetricSet::MetricSet(std::string chip, Image availability)
    : chip_(std::move(chip)), availability_(std::move(availability)) {
  restart();
}

bool MetricSet::add(const std::string& name) {
  if (contains(names_, name)) return true;
  if (try_to_add(name) == CUPTI_SUCCESS) {
    names_.push_back(name);
    return true;
  }
  restart();  // CUPTI keeps a name that it has refused, and then refuses every other.
  return false;
}

std::vector<const char*> MetricSet::c_names() const {
  std::vector<const char*> all;
  all.reserve(names_.size());
  for (const std::string& name : names_) all.push_back(name.c_str());
  return all;
}

Image MetricSet::schedule() const {
  auto size = ASSAY_CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params);
  size.pHostObject = host_.get();
  check_cupti(host_api().cuptiProfilerHostGetConfigImageSize(&size), "scheduling the counters");
  Image image(size.configImageSize);
  auto params = ASSAY_CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params);
  params.pHostObject = host_.get();
  params.configImageSize = image.size();
  params.pConfigImage = image.data();
  check_cupti(host_api().cuptiProfilerHostGetConfigImage(&params), "scheduling the counters");
  return image;
}

std::vector<double> MetricSet::evaluate(const Image& counts) const {
  std::vector<const char*> metrics = c_names();
  std::vector<double> values(metrics.size());
  auto params = ASSAY_CUPTI_PARAMS(CUpti_Profiler_Host_EvaluateToGpuValues_Params);
  params.pHostObject = host_.get();
  params.pCounterDataImage = counts.data();
  params.counterDataImageSize = counts.size();
  params.ppMetricNames = metrics.data();
  params.numMetrics = metrics.size();
  params.pMetricValues = values.data();
  check_cupti(host_api().cuptiProfilerHostEvaluateToGpuValues(&params), "working out the metrics");
  return values;
}

void MetricSet::restart() {
  host_.reset();
  auto params = ASSAY_CUPTI_PARAMS(CUpti_Profiler_Host_Initialize_Params);
  params.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
  params.pChipName = chip_.c_str();
  params.pCounterAvailabilityImage = availability_.empty() ? nullptr : availability_.data();
  check_cupti(host_api().cuptiProfilerHostInitialize(&params), "looking up the chip's counters");
  host_.reset(params.pHostObject);
  for (const std::string& name : names_) check_cupti(try_to_add(name), "choosing the counters");
}

CUptiResult MetricSet::try_to_add(const std::string& name) const {
  const char* text = name.c_str();
  auto params = ASSAY_CUPTI_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params);
  params.pHostObject = host_.get();
  params.ppMetricNames = &text;
  params.numMetrics = 1;
  return host_api().cuptiProfilerHostConfigAddMetrics(&params);
}

std::optional<Formula> MetricSet::add_counter(const std::string& name) {
  const auto adds = [&](const std::string& metric) { return add(metric); };
  for (const Formula& formula : formulas_for(name)) {
    if (std::ranges::all_of(formula.under, adds) && add(formula.over)) return formula;
  }
  return std::nullopt;
}

void MetricSet::release(CUpti_Profiler_Host_Object* host) {
  auto params = ASSAY_CUPTI_PARAMS(CUpti_Profiler_Host_Deinitialize_Params);
  params.pHostObject = host;
  host_api().cuptiProfilerHostDeinitialize(&params);
}

}  // namespace assay::cuda
