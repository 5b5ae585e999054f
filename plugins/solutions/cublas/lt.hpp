// cuBLASLt, opened on first use.
#pragma once

#include <memory>

#include <cublasLt.h>
#include <fmt/core.h>

#include <assay/library.hpp>

#include "cuda/toolkit.hpp"

namespace assay::cublas {

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cublasStatus_t (*)(Handle)>;

struct Lt {
  static Library open() {
    cuda::forget_precision_overrides();
    const std::string built_for = fmt::format("libcublasLt.so.{}", CUBLAS_VER_MAJOR);
    return {cuda::toolkit_files({built_for, "libcublasLt.so.13", "libcublasLt.so.12"}),
            "install the CUDA Toolkit's cuBLAS, or set CUDA_HOME to it"};
  }

  Library library = open();
  ASSAY_IMPORT(library, cublasLtGetVersion);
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

/// `Stored` must be the type that the header gives for the attribute.
template <class Stored, class Attribute, class Handle>
void set(const std::type_identity_t<Owned<Handle>>& handle,
         cublasStatus_t (*setter)(Handle, Attribute, const void*, size_t), Attribute attribute,
         Stored value) {
  check(setter(handle.get(), attribute, &value, sizeof value), "describing the product");
}

}  // namespace assay::cublas
