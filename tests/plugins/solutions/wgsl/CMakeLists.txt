if(NOT TARGET wgpu_plugin)
  return()
endif()

assay_add_test(wgsl SOURCES solutions_test.cpp LIBRARIES test_rig
  PLUGINS attention bandwidth conv2d copy elementwise gemm latency launch peak reduction transfer
          vector_add wgpu wgsl)
