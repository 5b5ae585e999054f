// A stand-in for CUPTI over the mock driver. Its records are longer than the header's, as a later
// CUPTI's are, and come in no useful order. Its profiler takes a pass for every four metrics.
// MOCK_CUPTI_BIAS_NS lengthens each record, as instrumenting a kernel may.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include <cupti.h>
#if __has_include(<cupti_range_profiler.h>)
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#endif

#include "mock_driver.hpp"

namespace {

constexpr CUptiResult done = CUPTI_SUCCESS;
constexpr size_t record_bytes = 512;

std::mutex mutex;
std::set<CUpti_ActivityKind> enabled;
std::vector<MockDriver::Work> waiting;
size_t dropped = 0;
CUpti_BuffersCallbackRequestFunc lend = nullptr;
CUpti_BuffersCallbackCompleteFunc receive = nullptr;
bool subscribed = false;
bool in_range = false;
double works_in_ranges = 0;

CUptiResult misuse() { return ++mock_driver().misuses, CUPTI_ERROR_INVALID_OPERATION; }

CUpti_ActivityKind kind_of(const MockDriver::Work& work) {
  return work.kernel != nullptr ? CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL
                                : CUPTI_ACTIVITY_KIND_MEMCPY;
}

void observe(const MockDriver::Work& work) {
  const std::lock_guard lock(mutex);
  if (in_range) ++works_in_ranges;
  if (!enabled.contains(kind_of(work))) return;
  const MockDriver::Loss loss = mock_driver().loss;
  const bool is_blocking =
      work.kernel != nullptr && std::strcmp(work.kernel, "assay_block_stream") == 0;
  if (loss == MockDriver::Loss::counted) ++dropped;
  if (loss == MockDriver::Loss::silent && !is_blocking) return;
  waiting.push_back(work);
  if (loss == MockDriver::Loss::of_times) waiting.back().start_ns = waiting.back().end_ns = 0;
}

template <class Record>
Record& write(const MockDriver::Work& work, uint8_t* to) {
  std::memset(to, 0xff, record_bytes);
  auto& record = *reinterpret_cast<Record*>(to);
  record.kind = kind_of(work);
  record.start = static_cast<uint64_t>(work.start_ns);
  record.end = static_cast<uint64_t>(work.end_ns);
  if (const char* bias = std::getenv("MOCK_CUPTI_BIAS_NS")) record.end += std::atoi(bias);
  return record;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

CUptiResult cuptiGetResultString(CUptiResult /*result*/, const char** text) {
  return *text = "the mock refuses", done;
}
CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*handle*/, CUpti_CallbackFunc /*callback*/,
                           void* /*data*/) {
  if (mock_driver().subscribe_result != 0) return CUptiResult(mock_driver().subscribe_result);
  mock_driver().observe = observe;
  return std::exchange(subscribed, true) ? misuse() : done;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  lend = request;
  receive = complete;
  return subscribed ? done : misuse();
}
CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  const std::lock_guard lock(mutex);
  enabled.insert(kind);
  if (!mock_driver().tracing.exchange(true)) ++mock_driver().traces_started;
  return lend != nullptr && kind != CUPTI_ACTIVITY_KIND_KERNEL ? done : misuse();
}
CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  const std::lock_guard lock(mutex);
  enabled.erase(kind);
  mock_driver().tracing = !enabled.empty();
  return done;
}
CUptiResult cuptiActivityFlushAll(uint32_t /*flags*/) {
  const std::lock_guard lock(mutex);
  while (!waiting.empty()) {
    uint8_t* buffer = nullptr;
    size_t bytes = 0;
    size_t most = 0;
    lend(&buffer, &bytes, &most);
    size_t filled = 0;
    for (; !waiting.empty() && filled + record_bytes <= bytes; filled += record_bytes) {
      const MockDriver::Work work = waiting.back();
      waiting.pop_back();
      if (work.kernel != nullptr)
        write<CUpti_ActivityKernel9>(work, buffer + filled).name = work.kernel;
      if (work.kernel == nullptr) write<CUpti_ActivityMemcpy5>(work, buffer + filled);
    }
    receive(nullptr, 0, buffer, bytes, filled);
  }
  return done;
}
CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t filled, CUpti_Activity** record) {
  uint8_t* next = *record == nullptr ? buffer : reinterpret_cast<uint8_t*>(*record) + record_bytes;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return next < buffer + filled ? done : CUPTI_ERROR_MAX_LIMIT_REACHED;
}
CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, uint32_t /*stream*/,
                                              size_t* count) {
  const std::lock_guard lock(mutex);
  return *count = std::exchange(dropped, 0), done;
}

}  // extern "C"

#if __has_include(<cupti_range_profiler.h>)
namespace {

/// What each kernel or copy in a range adds.
double count_for(std::string metric) {
  if (metric.starts_with("dram__")) {  // GB202 has these with "_op", and only so.
    const size_t op = metric.find("_op_");
    if ((op != std::string::npos) != (mock_driver().chip == std::string("GB202"))) return -1;
    if (op != std::string::npos) metric.erase(op, 3);
  }
  static const std::map<std::string, double> counts{
      {"dram__bytes_read.sum", 300},
      {"dram__bytes_write.sum", 100},
      {"lts__t_bytes.sum", 2000},
      {"smsp__inst_executed_op_global_ld.sum", 8},
      {"smsp__inst_executed_op_global_st.sum", 4},
      {"lts__t_sectors_op_read.sum", 40},
      {"lts__t_sectors_op_read_lookup_hit.sum", 10},
      {"lts__t_sectors_op_write.sum", 0},
      {"lts__t_sectors_op_write_lookup_hit.sum", 0},
      {"sm__warps_active.avg.pct_of_peak_sustained_active", 50},
      {"smsp__inst_executed.sum", 77}};
  return counts.contains(metric) ? counts.at(metric) : -1;
}

enum class Step { off, ready, attached, configured, started, pushed };
Step step = Step::off;
size_t passes = 0;
size_t passes_run = 0;
double* counts = nullptr;

CUptiResult go(Step from, Step to) {
  const std::lock_guard lock(mutex);
  if (step != from || !enabled.empty()) return misuse();
  step = to;
  in_range = to == Step::pushed;
  return done;
}

}  // namespace

struct CUpti_Profiler_Host_Object {
  size_t metrics = 0;
};

#define PROFILER(name)                        \
  extern "C" CUptiResult cuptiProfiler##name( \
      [[maybe_unused]] CUpti_Profiler_##name##_Params* params)
#define HOST(name) \
  extern "C" CUptiResult cuptiProfilerHost##name(CUpti_Profiler_Host_##name##_Params* params)
#define RANGE(name)                                \
  extern "C" CUptiResult cuptiRangeProfiler##name( \
      [[maybe_unused]] CUpti_RangeProfiler_##name##_Params* params)

extern "C" CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params* params) {
  return params->pChipName = mock_driver().chip, go(Step::ready, Step::ready);
}
PROFILER(Initialize) { return go(Step::off, Step::ready); }
PROFILER(DeInitialize) { return go(Step::ready, Step::off); }
PROFILER(GetCounterAvailability) {
  params->counterAvailabilityImageSize = 8;
  return params->ctx != nullptr ? CUptiResult(mock_driver().counting_result) : misuse();
}

HOST(Initialize) {
  return ++mock_driver().live_handles, params->pHostObject = new CUpti_Profiler_Host_Object, done;
}
HOST(Deinitialize) { return --mock_driver().live_handles, delete params->pHostObject, done; }
HOST(ConfigAddMetrics) {
  if (count_for(params->ppMetricNames[0]) < 0) return CUPTI_ERROR_INVALID_METRIC_NAME;
  return ++params->pHostObject->metrics, done;
}
HOST(GetConfigImageSize) {
  return params->configImageSize = (params->pHostObject->metrics + 3) / 4, done;
}
HOST(GetConfigImage) { return params->pConfigImage != nullptr ? done : misuse(); }
HOST(EvaluateToGpuValues) {
  const double works = *reinterpret_cast<const double*>(params->pCounterDataImage);
  for (size_t at = 0; at < params->numMetrics; ++at) {
    params->pMetricValues[at] = works * count_for(params->ppMetricNames[at]);
  }
  return done;
}

RANGE(Enable) {
  params->pRangeProfilerObject = reinterpret_cast<CUpti_RangeProfiler_Object*>(&step);
  return go(Step::ready, Step::attached);
}
RANGE(Disable) { return go(step, Step::ready); }
RANGE(GetCounterDataSize) { return params->counterDataSize = sizeof(double), done; }
extern "C" CUptiResult cuptiRangeProfilerCounterDataImageInitialize(
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params* params) {
  return std::memset(params->pCounterData, 0, params->counterDataSize), done;
}
RANGE(SetConfig) {
  if (params->range != CUPTI_UserRange || params->replayMode != CUPTI_UserReplay) return misuse();
  if (params->targetNestingLevel < params->minNestingLevel) return misuse();
  passes = params->configSize;
  passes_run = 0;
  works_in_ranges = 0;
  counts = reinterpret_cast<double*>(params->pCounterDataImage);
  return go(Step::attached, Step::configured);
}
RANGE(Start) { return go(Step::configured, Step::started); }
RANGE(PushRange) { return go(Step::started, Step::pushed); }
RANGE(PopRange) { return go(Step::pushed, Step::started); }
RANGE(Stop) {
  params->isAllPassSubmitted = ++passes_run == passes ? 1 : 0;
  return go(Step::started, Step::configured);
}
RANGE(DecodeData) {
  *counts = works_in_ranges / static_cast<double>(passes);
  params->numOfRangeDropped = mock_driver().loss == MockDriver::Loss::counted ? 1 : 0;
  return passes_run == passes ? done : misuse();
}
RANGE(GetCounterDataInfo) { return params->numTotalRanges = 1, done; }
#endif
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
