if(NOT TARGET cudnn_plugin)
  return()
endif()

assay_add_test(cudnn SOURCES cudnn_test.cpp LIBRARIES test_rig cudnn_graphs
  PLUGINS cuda cudnn conv2d attention transformer)
target_compile_definitions(cudnn_test PRIVATE ASSAY_CUDA_STUB="${ASSAY_CUDA_STUB}")
add_dependencies(cudnn_test mock_driver)
