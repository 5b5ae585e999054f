# The hip backend's own logic is tested beside cuda's, through hip_on_cuda. Here real compilers get
# every kernel that the two backends will hand them.
if(NOT TARGET cuda_plugin OR NOT TARGET hip_on_cuda)
  return()
endif()

find_program(ASSAY_HIP_CLANG clang-19)
assay_needs(ASSAY_HIP_CLANG "clang-19")

set(backends "${PROJECT_SOURCE_DIR}/plugins/backends")
assay_add_test(gpu_kernels
  SOURCES kernels_test.cpp "${backends}/cuda/nvrtc.cpp" "${backends}/cuda_family/compiler.cpp"
    "${backends}/hip/runtime.cpp"
  LIBRARIES test_program cuda_toolkit kernel_defines
  PLUGINS portable transformer attention bandwidth conv2d elementwise gemm latency launch memory_test peak
          reduction vector_add)
assay_embed(gpu_kernels_test blocking_kernel "${backends}/cuda_family/blocking_kernel.cu")
assay_embed(gpu_kernels_test flush "${backends}/cuda_family/flush.cu")
target_compile_definitions(gpu_kernels_test PRIVATE
  HIP_CLANG="${ASSAY_HIP_CLANG}" HIP_PRELUDE="${CMAKE_CURRENT_SOURCE_DIR}/hip_prelude.cuh")
