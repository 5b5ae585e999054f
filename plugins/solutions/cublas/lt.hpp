// cuBLASLt, opened on first use.
#pragma once

#include <algorithm>
#include <memory>

#include <cublasLt.h>
#include <fmt/core.h>

#include <assay/library.hpp>

#include "cuda/toolkit.hpp"

namespace assay::cublas {

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cublasStatus_t (*)(Handle)>;

/// Those that the driver runs come first. A newer one is opened only to say that it is too new.
inline std::vector<std::string> sonames_for(int driver_major) {
  std::vector<int> majors{CUBLAS_VER_MAJOR, 13, 12};
  std::stable_partition(majors.begin(), majors.end(),
                        [&](int each) { return each <= driver_major; });
  std::vector<std::string> sonames;
  sonames.reserve(majors.size());
  for (const int major : majors) sonames.push_back("libcublasLt.so." + std::to_string(major));
  return sonames;
}

struct Lt {
  static Library open() {
    cuda::forget_precision_overrides();
    return {cuda::toolkit_files(sonames_for(cuda::driver_major())),
            "install the CUDA Toolkit's cuBLAS, or set CUDA_HOME to it"};
  }

  Library library = open();
  ASSAY_IMPORT(library, cublasLtGetVersion);
  ASSAY_IMPORT(library, cublasLtGetCudartVersion);
  ASSAY_IMPORT(library, cublasLtGetStatusString);
  ASSAY_IMPORT(library, cublasLtCreate);
  ASSAY_IMPORT(library, cublasLtDestroy);
  ASSAY_IMPORT(library, cublasLtMatmulDescCreate);
  ASSAY_IMPORT(library, cublasLtMatmulDescDestroy);
  ASSAY_IMPORT(library, cublasLtMatmulDescSetAttribute);
  ASSAY_IMPORT(library, cublasLtMatrixLayoutCreate);
  ASSAY_IMPORT(library, cublasLtMatrixLayoutDestroy);
  ASSAY_IMPORT(library, cublasLtMatrixLayoutSetAttribute);
  ASSAY_IMPORT(library, cublasLtMatmulPreferenceCreate);
  ASSAY_IMPORT(library, cublasLtMatmulPreferenceDestroy);
  ASSAY_IMPORT(library, cublasLtMatmulPreferenceSetAttribute);
  ASSAY_IMPORT(library, cublasLtMatmulAlgoGetHeuristic);
  ASSAY_IMPORT(library, cublasLtMatmulAlgoCapGetAttribute);
  ASSAY_IMPORT(library, cublasLtMatmulAlgoConfigGetAttribute);
  ASSAY_IMPORT(library, cublasLtMatmulAlgoConfigSetAttribute);
  ASSAY_IMPORT(library, cublasLtMatmulAlgoGetIds);
  ASSAY_IMPORT(library, cublasLtMatmulAlgoInit);
  ASSAY_IMPORT(library, cublasLtMatmulAlgoCheck);
  ASSAY_IMPORT(library, cublasLtMatmul);
};

inline const Lt& lt() {
  static const Lt opened;
  return opened;
}

inline void check(cublasStatus_t status, const char* doing) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const bool refused =
      status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH;
  throw Error(refused ? ASSAY_UNSUPPORTED : ASSAY_FAILED,
              fmt::format("cuBLAS, {}: {}", doing, lt().cublasLtGetStatusString(status)));
}

template <class Handle, class Create, class... Arguments>
Owned<Handle> create(Create make, cublasStatus_t (*destroy)(Handle), Arguments... arguments) {
  Handle handle = nullptr;
  check(make(&handle, arguments...), "creating a handle");
  return {handle, destroy};
}

inline Owned<cublasLtHandle_t> start() {
  cuda::require_driver_for("cuBLAS", lt().cublasLtGetCudartVersion());
  cublasLtHandle_t handle = nullptr;
  const cublasStatus_t status = lt().cublasLtCreate(&handle);
  if (status == CUBLAS_STATUS_ARCH_MISMATCH) {
    throw Unavailable("this cuBLAS has no kernels for the card; install a version that has");
  }
  check(status, "starting");
  return {handle, lt().cublasLtDestroy};
}

/// `Stored` must be the type that the header gives for the attribute.
template <class Stored, class Attribute, class Handle>
void set(const std::type_identity_t<Owned<Handle>>& handle,
         cublasStatus_t (*setter)(Handle, Attribute, const void*, size_t), Attribute attribute,
         Stored value) {
  check(setter(handle.get(), attribute, &value, sizeof value), "describing the product");
}

}  // namespace assay::cublas
