// Getting at the CUDA Toolkit's libraries on the machine that runs a plugin.
#pragma once

#include <string>
#include <vector>

namespace assay::cuda {

/// For each soname in turn: on the loader's path, under CUDA_HOME, where assay's archive carries
/// it, and where the build found it.
std::vector<std::string> toolkit_files(const std::vector<std::string>& sonames);

/// Takes out of this process's environment what would make cuBLAS or cuDNN compute in another type
/// than they are asked to. They read it once, as they start.
void forget_precision_overrides();

/// The newest major version of CUDA that NVIDIA's driver runs, or 0 if there is no driver.
int driver_major();

/// Throws Unavailable if the driver is too old for a library's `cuda_version`, such as 13010 for
/// 13.1. Call it before starting the library, whose own error would look like a broken device's.
void require_driver_for(const std::string& library, size_t cuda_version);

}  // namespace assay::cuda
