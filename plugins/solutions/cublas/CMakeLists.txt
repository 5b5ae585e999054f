if(TARGET cuda_toolkit)
  find_path(ASSAY_CUBLAS_HEADERS cublasLt.h HINTS "${ASSAY_NVRTC_HEADERS}")
endif()
assay_needs(ASSAY_CUBLAS_HEADERS "the CUDA Toolkit's cuBLAS")

assay_add_plugin(cublas SOURCES cublas.cpp LIBRARIES cuda_toolkit fmt::fmt)
target_include_directories(cublas_plugin SYSTEM PRIVATE "${ASSAY_CUBLAS_HEADERS}")
