if(NOT TARGET cudnn_plugin)
  return()
endif()

assay_add_test(cudnn SOURCES cudnn_test.cpp LIBRARIES test_rig cuda_toolkit
  PLUGINS cuda cudnn conv2d attention)
target_include_directories(cudnn_test SYSTEM PRIVATE "${ASSAY_CUDNN_HEADERS}")
target_compile_definitions(cudnn_test PRIVATE ASSAY_CUDA_STUB="${ASSAY_CUDA_STUB}")
add_dependencies(cudnn_test mock_driver)
