#include "nvrtc.hpp"

#include <algorithm>

#include <nvrtc.h>
#include <unistd.h>

#include "common/files.hpp"
#include "common/library_paths.hpp"
#include "toolkit.hpp"

namespace assay::cuda {
namespace {

/// The target itself; or, for a newer one, PTX of the newest known, which the driver finishes.
std::string nearest_target(const Library& library, const std::string& target) {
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
    throw Unavailable(library.file() + " does not compile for " + target +
                      "; install an older CUDA Toolkit in its place");
  }
  return nearest == wanted ? target : "compute_" + std::to_string(nearest);
}

}  // namespace

gpu::Compiler open_nvrtc(int newest_major) {
  std::vector<std::string> sonames;
  for (int major = newest_major; major >= 12; --major) {
    sonames.push_back("libnvrtc.so." + std::to_string(major));
  }
  const Library library(toolkit_files(sonames), "install the CUDA Toolkit, or set CUDA_HOME to it");
  const std::string folder = folder_of(file_holding(library.require<void*>("nvrtcVersion")));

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
  std::vector<std::string> report_flags{"--ptxas-options=-v", "-lineinfo"};
  // From 12.9 on it has a cache of its own, and ptxas says nothing of code that is found there.
  const std::string version = gpu::compiler_version(library, "nvrtc");
  if (version == "12.9" || std::stoi(version) > 12) report_flags.emplace_back("--no-cache");
  return {library,
          {.name = "nvrtc",
           .outputs = {"CUBIN", "PTX"},
           .target_flags = {"--gpu-architecture", "-arch"},
           .flags = flags,
           .nearest = nearest_target,
           .report_flags = report_flags,
           .listing = "PTX"}};
}

}  // namespace assay::cuda
