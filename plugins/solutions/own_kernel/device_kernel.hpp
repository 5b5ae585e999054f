// A step that is a kernel, compiled by the backend.
#pragma once

#include <memory>

#include "candidate.hpp"
#include "common/launch.hpp"

namespace assay::own {

/// Throws Failed with the compiler's messages, and Invalid if the arguments do not fit the kernel.
std::unique_ptr<Launch> compile_kernel(const Candidate& candidate, const Step& step);

}  // namespace assay::own
