if(NOT TARGET wgpu_plugin)
  return()
endif()

find_path(VULKAN_HEADERS vulkan/vk_icd.h REQUIRED)
add_library(faulty_vulkan MODULE faulty_vulkan.c)
target_include_directories(faulty_vulkan SYSTEM PRIVATE "${VULKAN_HEADERS}")
target_link_libraries(faulty_vulkan PRIVATE ${CMAKE_DL_LIBS})
file(GENERATE OUTPUT faulty_vulkan.json CONTENT [[{"file_format_version": "1.0.0",
  "ICD": {"api_version": "1.3.0", "library_path": "$<TARGET_FILE:faulty_vulkan>"}}]])

add_library(newer_wgpu MODULE newer_wgpu.c)
add_library(unversioned_other_wgpu MODULE unversioned_wgpu.c)
# Every other function is the real library's.
add_library(unversioned_wgpu MODULE unversioned_wgpu.c)
target_link_directories(unversioned_wgpu PRIVATE "${ASSAY_PLUGIN_FOLDER}/..")
target_link_libraries(unversioned_wgpu PRIVATE -Wl,--no-as-needed wgpu_native)

assay_add_test(wgpu SOURCES backend_test.cpp driver_test.cpp LIBRARIES test_program PLUGINS wgpu)
add_dependencies(wgpu_test faulty_vulkan newer_wgpu unversioned_wgpu unversioned_other_wgpu)
target_compile_definitions(wgpu_test PRIVATE
  FAULTY_VULKAN="${CMAKE_CURRENT_BINARY_DIR}/faulty_vulkan.json"
  UNVERSIONED_WGPU="$<TARGET_FILE:unversioned_wgpu>"
  UNVERSIONED_OTHER_WGPU="$<TARGET_FILE:unversioned_other_wgpu>"
  NEWER_WGPU="$<TARGET_FILE:newer_wgpu>")
