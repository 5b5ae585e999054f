// Runtimes (runtime.h) as the supervisor sees them. Each has one warm process, from its first use
// to the program's end, and workers are forked from that.
#pragma once

#include <vector>

#include "common/process.hpp"
#include "host/registry/offers.hpp"

namespace assay::host {

/// What starts it.
Words command_of(const Runtime& runtime);

/// A new worker, which is our child and heads a process group. `descriptors` become its 1 to 5.
/// Throws Unavailable if there is no such program, Failed, or Interrupted.
Process::Adopted fork_from(const Runtime& runtime, const std::vector<int>& descriptors);

}  // namespace assay::host
