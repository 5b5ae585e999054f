// The trace of a device from CUPTI's activity records.
#include <array>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>

#include <fmt/core.h>

#include "cuda_family/blocking_kernel.hpp"
#include "cupti.hpp"
#include "profiling.hpp"

namespace assay::cuda {
namespace {

using gpu::Activity;

/// The plain kind for kernels would run them one at a time. The last is copies between peers.
constexpr std::array kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                           CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MEMCPY2};

// CUPTI writes the newest version of a record that it knows. These are CUDA 12.0's. Later ones only
// add fields at the end, and CUPTI itself steps from one record to the next.
using KernelRecord = CUpti_ActivityKernel9;
using CopyRecord = CUpti_ActivityMemcpy5;
#if CUDA_VERSION >= 13000
static_assert(offsetof(CUpti_ActivityKernel10, end) == offsetof(KernelRecord, end) &&
              offsetof(CUpti_ActivityKernel10, name) == offsetof(KernelRecord, name) &&
              offsetof(CUpti_ActivityMemcpy6, end) == offsetof(CopyRecord, end));
#endif

template <class Record>
Activity activity_in(const CUpti_Activity* untyped) {
  const auto* record = reinterpret_cast<const Record*>(untyped);
  Activity activity{record->start, record->end, false};
  if constexpr (std::same_as<Record, KernelRecord>) {
    activity.is_blocking_kernel =
        record->name != nullptr && std::strcmp(record->name, gpu::BlockingKernel::name) == 0;
  }
  return activity;
}

struct ActivityApi {
  const Library& library = cupti().library;
  ASSAY_IMPORT(library, cuptiActivityRegisterCallbacks);
  ASSAY_IMPORT(library, cuptiActivityEnable);
  ASSAY_IMPORT(library, cuptiActivityDisable);
  ASSAY_IMPORT(library, cuptiActivityFlushAll);
  ASSAY_IMPORT(library, cuptiActivityGetNextRecord);
  ASSAY_IMPORT(library, cuptiActivityGetNumDroppedRecords);
};

const ActivityApi& activity_api() {
  static const ActivityApi opened;
  return opened;
}

class ActivityTracer final : public gpu::Tracer {
 public:
  /// Never destroyed: CUPTI may hand back a buffer while the process exits.
  static ActivityTracer& instance() {
    static auto& tracer = *new ActivityTracer;
    return tracer;
  }

  void begin() override {
    or_unsupported([&] {
      if (!recording_) start();
      collect();
    });
  }

  std::vector<Activity> end() override {
    Delivered delivered;
    or_unsupported([&] { delivered = collect(); });
    if (delivered.lost > 0)
      throw Unsupported(fmt::format("CUPTI dropped {} records", delivered.lost));
    for (const Activity& each : delivered.activities) {
      if (each.start_ns == 0 || each.end_ns < each.start_ns) {
        throw Unsupported("CUPTI gave a record without its times");
      }
    }
    return std::move(delivered.activities);
  }

  void stop() override {
    if (!std::exchange(recording_, false)) return;
    for (const CUpti_ActivityKind kind : kinds) activity_api().cuptiActivityDisable(kind);
  }

 private:
  /// Small, as CUPTI clears one for each span. It asks for more as it needs them.
  static constexpr size_t buffer_bytes = 128 << 10;

  struct Delivered {
    std::vector<Activity> activities;
    size_t lost = 0;
  };

  /// A timer that cannot run is unsupported, so that the next is tried.
  template <class Step>
  void or_unsupported(const Step& step) {
    try {
      step();
    } catch (const Unavailable& missing) {
      stop();
      throw Unsupported(missing.what());
    }
  }

  void start() {
    claim_cupti();
    if (!registered_)
      check_cupti(activity_api().cuptiActivityRegisterCallbacks(give_buffer, take_buffer),
                  "starting");
    registered_ = recording_ = true;
    for (const CUpti_ActivityKind kind : kinds)
      check_cupti(activity_api().cuptiActivityEnable(kind), "starting the trace");
  }

  Delivered collect() {
    // Unforced, it would keep back a whole buffer for one unfinished record.
    check_cupti(activity_api().cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED),
                "reading the trace");
    size_t dropped = 0;
    check_cupti(activity_api().cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped),
                "reading the trace");
    const std::lock_guard lock(mutex_);
    delivered_.lost += dropped;
    return std::exchange(delivered_, {});
  }

  // CUPTI calls these two from any thread.
  static void give_buffer(uint8_t** buffer, size_t* bytes, size_t* most_records) noexcept {
    *buffer = static_cast<uint8_t*>(std::malloc(buffer_bytes));
    *bytes = *buffer != nullptr ? buffer_bytes : 0;
    *most_records = 0;
  }
  static void take_buffer(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer,
                          size_t /*bytes*/, size_t filled) noexcept {
    instance().read(buffer, filled);
    std::free(buffer);
  }

  void read(uint8_t* buffer, size_t filled) {
    if (filled == 0) return;
    const std::lock_guard lock(mutex_);
    std::vector<Activity>& to = delivered_.activities;
    CUpti_Activity* record = nullptr;
    CUptiResult result = CUPTI_SUCCESS;
    while ((result = activity_api().cuptiActivityGetNextRecord(buffer, filled, &record)) ==
           CUPTI_SUCCESS) {
      switch (record->kind) {
        case CUPTI_ACTIVITY_KIND_KERNEL:
        case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
          to.push_back(activity_in<KernelRecord>(record));
          break;
        case CUPTI_ACTIVITY_KIND_MEMCPY: to.push_back(activity_in<CopyRecord>(record)); break;
        case CUPTI_ACTIVITY_KIND_MEMCPY2:
          to.push_back(activity_in<CUpti_ActivityMemcpyPtoP4>(record));
          break;
        case CUPTI_ACTIVITY_KIND_MEMSET:
          to.push_back(activity_in<CUpti_ActivityMemset4>(record));
          break;
        default: break;
      }
    }
    if (result != CUPTI_ERROR_MAX_LIMIT_REACHED) ++delivered_.lost;
  }

  bool registered_ = false;
  bool recording_ = false;
  std::mutex mutex_;
  Delivered delivered_;
};

}  // namespace

gpu::Tracer& activity_tracer() { return ActivityTracer::instance(); }

}  // namespace assay::cuda
