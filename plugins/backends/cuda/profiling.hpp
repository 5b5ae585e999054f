// What the cuda backend takes from CUPTI.
#pragma once

#include "../cuda_family/backend.hpp"

namespace assay::cuda {

/// Its activity records. CUPTI is not opened until the first `begin`.
gpu::Tracer& activity_tracer();

/// Its range profiler.
gpu::Counting range_counting();

}  // namespace assay::cuda
