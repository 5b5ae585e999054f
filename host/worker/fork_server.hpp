// The life of a runtime's warm process, which forks a worker each time that the supervisor asks.
#pragma once

#include <assay/runtime.h>

namespace assay::host {

/// A request is a line of words, the log level and then what to preload, with descriptors for the
/// worker's 1 to 5. The answer is its id as an int32_t, or -1.
inline constexpr size_t forked_worker_descriptors = 5;

/// It ends when the supervisor closes the channel. Under a wrapper it is the worker itself.
[[noreturn]] void serve_forks(const assay_runtime& runtime);

}  // namespace assay::host
