if(NOT TARGET opencl_plugin)
  return()
endif()

assay_add_test(opencl SOURCES opencl_test.cpp LIBRARIES test_rig PLUGINS opencl)
