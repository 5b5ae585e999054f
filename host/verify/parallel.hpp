#pragma once

#include <cstdint>
#include <functional>

namespace assay::host {

/// Calls `task` for each index below `count`, on the CPUs that the process started with, and throws
/// what a task threw. Its threads have ended when it returns, so none can disturb a timing.
/// A thread takes consecutive indices, so tasks that read consecutive data can share a read.
void parallel_for(uint64_t count, const std::function<void(uint64_t)>& task);

/// Calls `task` once on each of those CPUs, at the same time. It must not throw.
void on_every_cpu(const std::function<void()>& task);

}  // namespace assay::host
