# The hip backend's own logic is tested beside cuda's, through hip_on_cuda. Here real compilers get
# every kernel that the two backends will hand them.
if(NOT TARGET cuda_plugin OR NOT TARGET hip_on_cuda)
  return()
endif()

assay_add_test(gpu_kernels SOURCES kernels_test.cpp LIBRARIES test_rig cuda_family cuda_toolkit
  PLUGINS portable attention bandwidth conv2d elementwise gemm latency launch memory_test peak
          reduction vector_add)
assay_embed(gpu_kernels_test gate "${PROJECT_SOURCE_DIR}/plugins/backends/cuda_family/gate.cu")
assay_embed(gpu_kernels_test flush "${PROJECT_SOURCE_DIR}/plugins/backends/cuda_family/flush.cu")
