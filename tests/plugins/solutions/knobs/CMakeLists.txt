if(NOT TARGET opencl_plugin)
  return()
endif()

assay_add_test(knobs SOURCES knobs_test.cpp LIBRARIES test_rig
  PLUGINS cpu opencl tuned portable attention conv2d gemm peak reduction vector_add)
