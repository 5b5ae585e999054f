if(NOT TARGET opencl_plugin)
  return()
endif()

assay_add_test(opencl SOURCES identity_test.cpp opencl_test.cpp
  LIBRARIES opencl_identity test_program PLUGINS opencl)
