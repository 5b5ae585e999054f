if(NOT TARGET clblast_plugin OR NOT TARGET opencl_plugin)
  return()
endif()

assay_add_test(clblast SOURCES clblast_test.cpp LIBRARIES test_rig
  PLUGINS bandwidth clblast gemm opencl reduction)
