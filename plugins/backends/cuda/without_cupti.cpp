// The trace and the counters of a build that found no CUPTI: each says so.
#include "profiling.hpp"

namespace assay::cuda {
namespace {

constexpr const char* missing =
    "this build found no CUPTI; install the CUDA Toolkit's, and build again";

struct NoTracer final : gpu::Tracer {
  void begin() override { throw Unsupported(missing); }
  std::vector<gpu::Activity> end() override { throw Unsupported(missing); }
  void stop() override {}
};

}  // namespace

gpu::Tracer& activity_tracer() {
  static NoTracer none;
  return none;
}

gpu::Counting range_counting() {
  return {.usual = {},
          .count = [](const gpu::CountRequest&) -> Value { throw Unavailable(missing); }};
}

}  // namespace assay::cuda
