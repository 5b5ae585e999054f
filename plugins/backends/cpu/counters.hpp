// The cpu backend's counters, as abilities/counters.h describes them.
#pragma once

#include <assay/backend.hpp>

#include "thread_pool.hpp"

namespace assay::cpu {

std::vector<Field> usual_counters();

/// Each one's mean for a span, over all the threads of the process.
Value count_events(const std::vector<std::string>& names, const Spans& spans, ThreadPool& pool);

}  // namespace assay::cpu
