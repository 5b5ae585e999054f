if(TARGET cuda_toolkit)
  find_path(ASSAY_CUBLAS_HEADERS cublasLt.h HINTS "${ASSAY_NVRTC_HEADERS}")
endif()
assay_needs(ASSAY_CUBLAS_HEADERS "the CUDA Toolkit's cuBLAS")

assay_add_plugin(cublas SOURCES algorithms.cpp cublas.cpp grouped.cpp lt.cpp product.cpp scales.cpp
  settings.cpp
  LIBRARIES cuda_toolkit workload_params)
target_include_directories(cublas_plugin SYSTEM PRIVATE "${ASSAY_CUBLAS_HEADERS}")

# Only the names of the library's hundreds of tiles say how large they are.
file(STRINGS "${ASSAY_CUBLAS_HEADERS}/cublasLt.h" tiles REGEX "^ *CUBLASLT_MATMUL_TILE_[0-9]+x[0-9]+ =")
list(TRANSFORM tiles REPLACE "^ *(CUBLASLT_MATMUL_TILE_([0-9]+)x([0-9]+)).*" "{\\1, {\\2, \\3}}")
list(JOIN tiles ",\n" tiles)
file(CONFIGURE OUTPUT tiles.inc CONTENT "${tiles}\n")
target_include_directories(cublas_plugin PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
