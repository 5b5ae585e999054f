// Finding NVRTC, and what it needs to be told.
#pragma once

#include <algorithm>

#include <nvrtc.h>
#include <unistd.h>

#include "cuda/toolkit.hpp"
#include "cuda_family/compiler.hpp"

namespace assay::cuda {

/// The target itself; or, for a newer one, PTX of the newest known, which the driver finishes.
inline std::string nearest_target(const Library& library, const std::string& target) {
  const ASSAY_IMPORT(library, nvrtcGetNumSupportedArchs);
  const ASSAY_IMPORT(library, nvrtcGetSupportedArchs);
  int count = 0;
  nvrtcGetNumSupportedArchs(&count);
  std::vector<int> known(count);
  nvrtcGetSupportedArchs(known.data());

  const int wanted = std::stoi(target.substr(target.find('_') + 1));
  int nearest = 0;
  for (const int each : known) nearest = each <= wanted ? std::max(nearest, each) : nearest;
  if (nearest == 0) {
    throw Unavailable(library.file() + " no longer compiles for " + target +
                      "; install an older CUDA Toolkit in its place");
  }
  return nearest == wanted ? target : "compute_" + std::to_string(nearest);
}

/// No newer than the driver's major version, as the driver could not load a newer one's code.
inline gpu::Compiler open_nvrtc(int driver_major) {
  std::vector<std::string> sonames;
  for (int major = driver_major; major >= 12; --major) {
    sonames.push_back("libnvrtc.so." + std::to_string(major));
  }
  const Library library(toolkit_files(sonames), "install the CUDA Toolkit, or set CUDA_HOME to it");
  const std::string file = gpu::file_holding(library.require<void*>("nvrtcVersion"));
  const std::string folder = file.substr(0, file.rfind('/'));

  // NVRTC opens this by its soname, which fails off the loader's path unless it is open already.
  const std::string builtins = "/libnvrtc-builtins.so." + gpu::compiler_version(library, "nvrtc");
  dlopen((folder + builtins).c_str(), RTLD_LAZY | RTLD_LOCAL);

  // The toolkit's own headers, such as cuda_fp16.h. CUDA 13 moved CUB's into cccl/.
  std::vector<std::string> flags;
  for (const std::string& headers : {folder + "/../include", std::string(ASSAY_CUDA_HEADERS)}) {
    if (access((headers + "/cuda_fp16.h").c_str(), R_OK) != 0) continue;
    flags = {"-I" + headers, "-I" + headers + "/cccl"};
    break;
  }
  return {library,
          {.name = "nvrtc",
           .outputs = {"CUBIN", "PTX"},
           .target_flags = {"--gpu-architecture", "-arch"},
           .flags = flags,
           .nearest = nearest_target}};
}

}  // namespace assay::cuda
