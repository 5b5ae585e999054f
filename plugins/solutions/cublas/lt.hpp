// cuBLASLt, opened on first use.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <cublasLt.h>

#include <assay/library.hpp>

namespace assay::cublas {

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cublasStatus_t (*)(Handle)>;

/// Those that the driver runs come first. A newer one is opened only to say that it is too new.
std::vector<std::string> sonames_for(int driver_major);

struct Lt {
  static Library open();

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

const Lt& lt();

void check(cublasStatus_t status, const char* doing);

template <class Handle, class Create, class... Arguments>
Owned<Handle> create(Create make, cublasStatus_t (*destroy)(Handle), Arguments... arguments) {
  Handle handle = nullptr;
  check(make(&handle, arguments...), "creating a handle");
  return {handle, destroy};
}

Owned<cublasLtHandle_t> start();

/// `Stored` must be the type that the header gives for the attribute.
template <class Stored, class Attribute, class Handle>
void set(const std::type_identity_t<Owned<Handle>>& handle,
         cublasStatus_t (*setter)(Handle, Attribute, const void*, size_t), Attribute attribute,
         Stored value) {
  check(setter(handle.get(), attribute, &value, sizeof value), "describing the product");
}

}  // namespace assay::cublas
