add_library(test_lavapipe INTERFACE)
target_compile_definitions(test_lavapipe INTERFACE LAVAPIPE_ROOT="${PROJECT_SOURCE_DIR}/build/lavapipe")

# The faulty driver is that of wgpu's tests.
if(NOT TARGET vulkan_plugin OR NOT TARGET wgpu_plugin)
  return()
endif()
assay_add_test(vulkan ONE_PROCESS SOURCES backend_test.cpp driver_test.cpp suites_test.cpp
  LIBRARIES test_program test_lavapipe PLUGINS vulkan wgpu own_kernel vector_add transfer copy json)
add_dependencies(vulkan_test faulty_vulkan)
target_compile_definitions(vulkan_test PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  FAULTY_VULKAN="${CMAKE_CURRENT_BINARY_DIR}/../wgpu/faulty_vulkan.json")
