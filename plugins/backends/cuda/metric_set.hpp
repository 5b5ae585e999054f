// The half of CUPTI's profiler that needs no card: it knows each chip's metrics, schedules them
// into passes, and works them out from raw counts.
#pragma once

#include <memory>
#include <span>

#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>

#include "common/words.hpp"
#include "cupti.hpp"

/// One of the profiler's parameter structs, empty but for its size.
#define ASSAY_CUPTI_PARAMS(Type) ::assay::cuda::sized<Type>(Type##_STRUCT_SIZE)

namespace assay::cuda {

template <class Params>
Params sized(size_t bytes) {
  Params params{};
  params.structSize = bytes;
  return params;
}

using Image = std::vector<uint8_t>;

/// CUPTI asks the loader for these, which need not know their folder.
inline const Library& cupti_with_profiler() {
  const std::string& file = cupti().library.file();
  const std::string folder = file.substr(0, file.rfind('/') + 1);
  for (const char* part : {"libnvperf_host.so", "libnvperf_target.so"}) {
    if (!folder.empty()) dlopen((folder + part).c_str(), RTLD_NOW | RTLD_LOCAL);
  }
  return cupti().library;
}

class MetricSet {
 public:
  /// `availability` says which counters this process may use. Without it, all of the chip's are.
  MetricSet(std::string chip, Image availability)
      : chip_(std::move(chip)), availability_(std::move(availability)) {
    start_afresh();
  }

  /// False if the chip has no such metric.
  bool add(const std::string& name) {
    if (contains(names_, name)) return true;
    if (offer(name) == CUPTI_SUCCESS) {
      names_.push_back(name);
      return true;
    }
    start_afresh();  // CUPTI keeps a name that it has refused, and then refuses every other.
    return false;
  }

  const Words& names() const { return names_; }
  std::vector<const char*> texts() const {
    std::vector<const char*> all;
    all.reserve(names_.size());
    for (const std::string& name : names_) all.push_back(name.c_str());
    return all;
  }

  Image schedule() const {
    auto size = ASSAY_CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params);
    size.pHostObject = host_.get();
    check_cupti(api().cuptiProfilerHostGetConfigImageSize(&size), "scheduling the counters");
    Image image(size.configImageSize);
    auto params = ASSAY_CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params);
    params.pHostObject = host_.get();
    params.configImageSize = image.size();
    params.pConfigImage = image.data();
    check_cupti(api().cuptiProfilerHostGetConfigImage(&params), "scheduling the counters");
    return image;
  }

  /// The first range's, in the order of `names`.
  std::vector<double> values_in(const Image& counts) const {
    std::vector<const char*> metrics = texts();
    std::vector<double> values(metrics.size());
    auto params = ASSAY_CUPTI_PARAMS(CUpti_Profiler_Host_EvaluateToGpuValues_Params);
    params.pHostObject = host_.get();
    params.pCounterDataImage = counts.data();
    params.counterDataImageSize = counts.size();
    params.ppMetricNames = metrics.data();
    params.numMetrics = metrics.size();
    params.pMetricValues = values.data();
    check_cupti(api().cuptiProfilerHostEvaluateToGpuValues(&params), "working out the metrics");
    return values;
  }

 private:
  struct Api {
    const Library& library = cupti_with_profiler();
    ASSAY_IMPORT(library, cuptiProfilerHostInitialize);
    ASSAY_IMPORT(library, cuptiProfilerHostDeinitialize);
    ASSAY_IMPORT(library, cuptiProfilerHostConfigAddMetrics);
    ASSAY_IMPORT(library, cuptiProfilerHostGetConfigImageSize);
    ASSAY_IMPORT(library, cuptiProfilerHostGetConfigImage);
    ASSAY_IMPORT(library, cuptiProfilerHostEvaluateToGpuValues);
  };
  static const Api& api() {
    static const Api opened;
    return opened;
  }

  struct Release {
    void operator()(CUpti_Profiler_Host_Object* host) const {
      auto params = ASSAY_CUPTI_PARAMS(CUpti_Profiler_Host_Deinitialize_Params);
      params.pHostObject = host;
      api().cuptiProfilerHostDeinitialize(&params);
    }
  };

  void start_afresh() {
    host_.reset();
    auto params = ASSAY_CUPTI_PARAMS(CUpti_Profiler_Host_Initialize_Params);
    params.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
    params.pChipName = chip_.c_str();
    params.pCounterAvailabilityImage = availability_.empty() ? nullptr : availability_.data();
    check_cupti(api().cuptiProfilerHostInitialize(&params), "looking up the chip's counters");
    host_.reset(params.pHostObject);
    for (const std::string& name : names_) check_cupti(offer(name), "choosing the counters");
  }

  CUptiResult offer(const std::string& name) const {
    const char* text = name.c_str();
    auto params = ASSAY_CUPTI_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params);
    params.pHostObject = host_.get();
    params.ppMetricNames = &text;
    params.numMetrics = 1;
    return api().cuptiProfilerHostConfigAddMetrics(&params);
  }

  std::string chip_;
  Image availability_;
  std::unique_ptr<CUpti_Profiler_Host_Object, Release> host_;
  Words names_;
};

}  // namespace assay::cuda
