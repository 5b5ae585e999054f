if(NOT TARGET wgpu_plugin)
  return()
endif()

assay_add_test(wgsl SOURCES solutions_test.cpp LIBRARIES test_rig PLUGINS wgpu wgsl)
