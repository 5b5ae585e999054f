// Finding NVRTC, and what it needs to be told.
#pragma once

#include "cuda_family/compiler.hpp"

namespace assay::cuda {

/// `newest_major` is the driver's major version, as it could not load a newer NVRTC's code.
gpu::Compiler open_nvrtc(int newest_major);

}  // namespace assay::cuda
