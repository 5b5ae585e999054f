// Which errors of CUDA's runtime mean that CUB cannot run here, and which that something broke.
#pragma once

#include <string>

#include <driver_types.h>

namespace assay::cub {

/// `text` is the runtime's own for that error.
[[noreturn]] void throw_error(cudaError_t error, const std::string& text);

}  // namespace assay::cub
