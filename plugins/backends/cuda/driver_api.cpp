#include "driver_api.hpp"

#include <fmt/core.h>

namespace assay::cuda {

CUdevice DriverApi::device_at(uint32_t index) const {
  CUdevice device = 0;
  check(cuDeviceGet(&device, static_cast<int>(index)), "finding the device");
  return device;
}

void DriverApi::check(CUresult result, const char* doing) const {
  if (result == CUDA_SUCCESS) return;
  const std::string cause = fmt::format("{}: {}", doing, explain(result));
  switch (result) {
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      throw Unavailable(cause + "; update NVIDIA's driver, or install an NVRTC no newer than it");
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
      throw Unavailable(cause + "; compile for this card's architecture");
    default: throw Failed(cause);
  }
}

std::string DriverApi::explain(CUresult result) const {
  const char* name = nullptr;
  const char* text = nullptr;
  cuGetErrorName(result, &name);
  cuGetErrorString(result, &text);
  if (name == nullptr || text == nullptr) return fmt::format("CUDA error {}", int{result});
  return fmt::format("{} ({})", text, name);
}

}  // namespace assay::cuda
