#include "range_profiler.hpp"

#include <cupti_target.h>

namespace assay::cuda {
namespace {

using Object = CUpti_RangeProfiler_Object;

struct Api {
  const Library& library = cupti_with_profiler();
  ASSAY_IMPORT(library, cuptiRangeProfilerEnable);
  ASSAY_IMPORT(library, cuptiRangeProfilerDisable);
  ASSAY_IMPORT(library, cuptiRangeProfilerGetCounterDataSize);
  ASSAY_IMPORT(library, cuptiRangeProfilerCounterDataImageInitialize);
  ASSAY_IMPORT(library, cuptiRangeProfilerSetConfig);
  ASSAY_IMPORT(library, cuptiRangeProfilerStart);
  ASSAY_IMPORT(library, cuptiRangeProfilerStop);
  ASSAY_IMPORT(library, cuptiRangeProfilerPushRange);
  ASSAY_IMPORT(library, cuptiRangeProfilerPopRange);
  ASSAY_IMPORT(library, cuptiRangeProfilerDecodeData);
  ASSAY_IMPORT(library, cuptiRangeProfilerGetCounterDataInfo);
  ASSAY_IMPORT(library, cuptiProfilerInitialize);
  ASSAY_IMPORT(library, cuptiProfilerDeInitialize);
  ASSAY_IMPORT(library, cuptiProfilerGetCounterAvailability);
  ASSAY_IMPORT(library, cuptiDeviceGetChipName);
};

const Api& api() {
  static const Api opened;
  return opened;
}

CUcontext current_context() {
  const Library library({"libcuda.so.1"}, "install NVIDIA's driver");
  CUcontext context = nullptr;
  library.require<decltype(&cuCtxGetCurrent)>("cuCtxGetCurrent")(&context);
  return context;
}

template <class Params>
void call_on(Object* object, CUptiResult (*function)(Params*), Params& params) {
  params.pRangeProfilerObject = object;
  check_cupti(function(&params), "counting");
}

gpu::Owned enable(CUcontext context) {
  auto params = ASSAY_CUPTI_PARAMS(CUpti_RangeProfiler_Enable_Params);
  params.ctx = context;
  check_cupti(api().cuptiRangeProfilerEnable(&params), "starting to count");
  return {params.pRangeProfilerObject, [](void* object) {
            auto end = ASSAY_CUPTI_PARAMS(CUpti_RangeProfiler_Disable_Params);
            end.pRangeProfilerObject = static_cast<Object*>(object);
            api().cuptiRangeProfilerDisable(&end);
          }};
}

void configure(Object* object, const MetricSet& metrics, const Image& schedule, Image& counts) {
  std::vector<const char*> names = metrics.c_names();
  auto size = ASSAY_CUPTI_PARAMS(CUpti_RangeProfiler_GetCounterDataSize_Params);
  size.pMetricNames = names.data();
  size.numMetrics = names.size();
  size.maxNumOfRanges = 1;
  size.maxNumRangeTreeNodes = 1;
  call_on(object, api().cuptiRangeProfilerGetCounterDataSize, size);
  counts.resize(size.counterDataSize);

  auto blank = ASSAY_CUPTI_PARAMS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params);
  blank.counterDataSize = counts.size();
  blank.pCounterData = counts.data();
  call_on(object, api().cuptiRangeProfilerCounterDataImageInitialize, blank);

  auto params = ASSAY_CUPTI_PARAMS(CUpti_RangeProfiler_SetConfig_Params);
  params.configSize = schedule.size();
  params.pConfig = schedule.data();
  params.counterDataImageSize = counts.size();
  params.pCounterDataImage = counts.data();
  params.range = CUPTI_UserRange;
  params.replayMode = CUPTI_UserReplay;
  params.maxRangesPerPass = 1;
  params.numNestingLevels = 1;
  params.minNestingLevel = 1;
  params.targetNestingLevel = 1;  // The outermost range is at 1, not 0.
  call_on(object, api().cuptiRangeProfilerSetConfig, params);
}

/// True if it was the last.
bool run_pass(Object* object, const Spans& spans) {
  auto start = ASSAY_CUPTI_PARAMS(CUpti_RangeProfiler_Start_Params);
  auto push = ASSAY_CUPTI_PARAMS(CUpti_RangeProfiler_PushRange_Params);
  auto pop = ASSAY_CUPTI_PARAMS(CUpti_RangeProfiler_PopRange_Params);
  auto stop = ASSAY_CUPTI_PARAMS(CUpti_RangeProfiler_Stop_Params);
  push.pRangeName = "operation";
  call_on(object, api().cuptiRangeProfilerStart, start);
  // Whatever starting did to the cache, this leaves it as a timed span finds it.
  spans.prepares() ? spans.prepare() : spans.enqueue();
  gpu::driver().synchronise();
  call_on(object, api().cuptiRangeProfilerPushRange, push);
  spans.enqueue();
  gpu::driver().synchronise();
  call_on(object, api().cuptiRangeProfilerPopRange, pop);
  call_on(object, api().cuptiRangeProfilerStop, stop);
  return stop.isAllPassSubmitted != 0;
}

}  // namespace

RangeProfiler::RangeProfiler(uint32_t device) : context_(current_context()) {
  claim_cupti();
  auto start = ASSAY_CUPTI_PARAMS(CUpti_Profiler_Initialize_Params);
  check_cupti(api().cuptiProfilerInitialize(&start), "starting the profiler");
  started_ = gpu::Owned(this, [](void*) {
    auto params = ASSAY_CUPTI_PARAMS(CUpti_Profiler_DeInitialize_Params);
    api().cuptiProfilerDeInitialize(&params);
  });

  auto chip = ASSAY_CUPTI_PARAMS(CUpti_Device_GetChipName_Params);
  chip.deviceIndex = device;
  check_cupti(api().cuptiDeviceGetChipName(&chip), "asking for the chip");
  chip_ = chip.pChipName;

  auto usable = ASSAY_CUPTI_PARAMS(CUpti_Profiler_GetCounterAvailability_Params);
  usable.ctx = context_;
  check_cupti(api().cuptiProfilerGetCounterAvailability(&usable), "asking for the counters");
  availability_.resize(usable.counterAvailabilityImageSize);
  usable.pCounterAvailabilityImage = availability_.data();
  check_cupti(api().cuptiProfilerGetCounterAvailability(&usable), "asking for the counters");
}

std::vector<double> RangeProfiler::count(const MetricSet& metrics, const Image& schedule,
                                         const Spans& spans) {
  Image counts;  // The session writes to it until it ends.
  const gpu::Owned session = enable(context_);
  auto* object = static_cast<Object*>(session.get());
  configure(object, metrics, schedule, counts);
  constexpr int most_passes = 1000;
  int passes = 1;
  for (; !run_pass(object, spans); ++passes) {
    if (passes == most_passes) throw Unavailable("CUPTI asks for passes without end");
  }
  spans_counted_ += passes;
  auto decode = ASSAY_CUPTI_PARAMS(CUpti_RangeProfiler_DecodeData_Params);
  call_on(object, api().cuptiRangeProfilerDecodeData, decode);
  auto found = ASSAY_CUPTI_PARAMS(CUpti_RangeProfiler_GetCounterDataInfo_Params);
  found.pCounterDataImage = counts.data();
  found.counterDataImageSize = counts.size();
  check_cupti(api().cuptiRangeProfilerGetCounterDataInfo(&found), "counting");
  if (decode.numOfRangeDropped != 0 || found.numTotalRanges != 1) {
    throw Unavailable("CUPTI lost the operation's counts");
  }
  return metrics.evaluate(counts);
}

}  // namespace assay::cuda
