#include "errors.hpp"

#include <assay/error.hpp>

namespace assay::cub {

void throw_error(cudaError_t error, const std::string& text) {
  const std::string cause = "CUB: " + text;
  switch (error) {
    case cudaErrorInsufficientDriver:
    case cudaErrorCallRequiresNewerDriver:
    case cudaErrorUnsupportedPtxVersion:
      throw Unavailable(cause +
                        "; update NVIDIA's driver, or build with a toolkit no newer than it");
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
    case cudaErrorJitCompilerNotFound:
    case cudaErrorJitCompilationDisabled:
      throw Unavailable(cause + "; build with this card's -gencode flag in ASSAY_CUB_TARGETS");
    default: throw Failed(cause);
  }
}

}  // namespace assay::cub
