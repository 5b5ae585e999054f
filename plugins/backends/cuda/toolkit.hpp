// Getting at the CUDA Toolkit's libraries on the machine that runs a plugin.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include <dlfcn.h>

namespace assay::cuda {

/// For each soname in turn: on the loader's path, under CUDA_HOME, where assay's archive carries
/// it, and where the build found it.
inline std::vector<std::string> toolkit_files(const std::vector<std::string>& sonames) {
  std::vector<std::string> folders{""};
  if (const char* home = std::getenv("CUDA_HOME"); home != nullptr && *home != '\0') {
    folders.push_back(std::string(home) + "/lib64/");
    folders.push_back(std::string(home) + "/lib/");
    folders.push_back(std::string(home) + "/extras/CUPTI/lib64/");
  }
  if (Dl_info plugin{}; dladdr(reinterpret_cast<void*>(&toolkit_files), &plugin) != 0) {
    const std::string file = plugin.dli_fname;
    folders.push_back(file.substr(0, file.rfind('/') + 1) + "../cuda/lib64/");
  }
  folders.emplace_back(ASSAY_CUDA_LIBRARIES "/");
  folders.emplace_back(ASSAY_CUDA_LIBRARIES "/../extras/CUPTI/lib64/");

  std::vector<std::string> files;
  for (const std::string& soname : sonames) {
    for (const std::string& folder : folders) files.push_back(folder + soname);
  }
  return files;
}

/// Takes out of this process's environment what would make cuBLAS or cuDNN compute in another type
/// than they are asked to. They read it once, as they start.
inline void forget_precision_overrides() {
  unsetenv("NVIDIA_TF32_OVERRIDE");
  unsetenv("CUBLAS_EMULATE_SINGLE_PRECISION");
  unsetenv("CUBLAS_EMULATE_DOUBLE_PRECISION");
}

}  // namespace assay::cuda
