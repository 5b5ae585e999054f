#include "lt.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "cuda/toolkit.hpp"

namespace assay::cublas {

std::vector<std::string> sonames_for(int driver_major) {
  std::vector<int> majors{CUBLAS_VER_MAJOR, 13, 12};
  std::stable_partition(majors.begin(), majors.end(),
                        [&](int each) { return each <= driver_major; });
  std::vector<std::string> sonames;
  sonames.reserve(majors.size());
  for (const int major : majors) sonames.push_back("libcublasLt.so." + std::to_string(major));
  return sonames;
}

Library Lt::open() {
  cuda::forget_precision_overrides();
  return {cuda::toolkit_files(sonames_for(cuda::driver_major())),
          "install the CUDA Toolkit's cuBLAS, or set CUDA_HOME to it"};
}

const Lt& lt() {
  static const Lt opened;
  return opened;
}

void check(cublasStatus_t status, const char* doing) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const bool refused =
      status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH;
  throw Error(refused ? ASSAY_UNSUPPORTED : ASSAY_FAILED,
              fmt::format("cuBLAS, {}: {}", doing, lt().cublasLtGetStatusString(status)));
}

Owned<cublasLtHandle_t> start() {
  cuda::require_driver_for("cuBLAS", lt().cublasLtGetCudartVersion());
  cublasLtHandle_t handle = nullptr;
  const cublasStatus_t status = lt().cublasLtCreate(&handle);
  if (status == CUBLAS_STATUS_ARCH_MISMATCH) {
    throw Unavailable("this cuBLAS has no kernels for the card; install a version that has");
  }
  check(status, "starting");
  return {handle, lt().cublasLtDestroy};
}

}  // namespace assay::cublas
