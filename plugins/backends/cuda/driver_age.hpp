// Whether NVIDIA's driver is new enough for a library. It runs those of its own major version of
// CUDA, and of earlier ones.
#pragma once

#include <string>

#include <dlfcn.h>

#include <assay/error.hpp>

namespace assay::cuda {

/// The newest major version of CUDA that the driver runs, or 0 if there is no driver.
inline int driver_major() {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (driver == nullptr) return 0;
  const auto ask = reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDriverGetVersion"));
  int version = 0;
  return ask != nullptr && ask(&version) == 0 ? version / 1000 : 0;
}

/// Call it before starting the library, whose own error would not tell an old driver from a broken
/// device. A `cuda_version` of 13010 is 13.1.
inline void require_driver_for(const std::string& library, size_t cuda_version) {
  const int needed = static_cast<int>(cuda_version / 1000);
  const int major = driver_major();
  if (major == 0 || major >= needed) return;
  const std::string has = "CUDA " + std::to_string(major);
  throw Unavailable("this " + library + " is for CUDA " + std::to_string(needed) +
                    ", and NVIDIA's driver for " + has + "; update the driver, or install " +
                    library + " for " + has);
}

}  // namespace assay::cuda
