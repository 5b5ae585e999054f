#include "toolkit.hpp"

#include <cstdlib>

#include <dlfcn.h>
#include <fmt/core.h>

#include <assay/error.hpp>

#include "common/files.hpp"
#include "common/library_paths.hpp"

namespace assay::cuda {

std::vector<std::string> toolkit_files(const std::vector<std::string>& sonames) {
  std::vector<std::string> folders{""};
  if (const auto home = environment("CUDA_HOME")) {
    for (const char* below : {"/lib64/", "/lib/", "/extras/CUPTI/lib64/"})
      folders.push_back(*home + below);
  }
  folders.push_back(beside_plugin_folder("cuda/lib64/"));
  folders.emplace_back(ASSAY_CUDA_LIBRARIES "/");
  folders.emplace_back(ASSAY_CUDA_LIBRARIES "/../extras/CUPTI/lib64/");

  std::vector<std::string> files;
  for (const std::string& soname : sonames) {
    for (const std::string& folder : folders) files.push_back(folder + soname);
  }
  return files;
}

void forget_precision_overrides() {
  unsetenv("NVIDIA_TF32_OVERRIDE");
  unsetenv("CUBLAS_EMULATE_SINGLE_PRECISION");
  unsetenv("CUBLAS_EMULATE_DOUBLE_PRECISION");
}

int driver_major() {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (driver == nullptr) return 0;
  const auto ask = reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDriverGetVersion"));
  int version = 0;
  return ask != nullptr && ask(&version) == 0 ? version / 1000 : 0;
}

void require_driver_for(const std::string& library, size_t cuda_version) {
  const int needed = static_cast<int>(cuda_version / 1000);
  const int major = driver_major();
  if (major == 0 || major >= needed) return;
  throw Unavailable(
      fmt::format("this {0} is for CUDA {1}, and NVIDIA's driver for CUDA {2}; update the driver, "
                  "or install {0} for CUDA {2}",
                  library, needed, major));
}

}  // namespace assay::cuda
