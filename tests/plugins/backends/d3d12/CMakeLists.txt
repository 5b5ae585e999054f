# The faulty driver is that of wgpu's tests.
if(NOT TARGET d3d12_plugin OR NOT TARGET wgpu_plugin)
  return()
endif()

# Off Debian there may be no compiler to be had. A strict build keeps the tests, which then fail.
find_program(hlsl_compiler vkd3d-compiler NO_CACHE HINTS "${PROJECT_SOURCE_DIR}/build/vkd3d-compiler")
if(NOT ASSAY_STRICT)
  assay_needs(hlsl_compiler "vkd3d-compiler 2.1, which packaging/install-vkd3d-compiler gets on Debian")
endif()

# One library under both names.
add_library(stand_in_wsl MODULE stand_in_wsl.cpp)
set_target_properties(stand_in_wsl PROPERTIES OUTPUT_NAME d3d12)
target_include_directories(stand_in_wsl SYSTEM PRIVATE "${DIRECTX_HEADERS}" "${DIRECTX_HEADERS}/wsl/stubs")
file(CREATE_LINK libd3d12.so "${CMAKE_CURRENT_BINARY_DIR}/libdxcore.so" SYMBOLIC)

assay_add_test(d3d12 ONE_PROCESS SOURCES backend_test.cpp dxc_test.cpp program_test.cpp
  LIBRARIES hlsl_compilers test_program PLUGINS copy d3d12 gemm json own_kernel transfer vector_add)
add_dependencies(d3d12_test faulty_vulkan stand_in_wsl)
target_compile_definitions(d3d12_test PRIVATE
  D3D12_PLUGIN="$<TARGET_FILE:d3d12_plugin>"
  FAULTY_VULKAN="$<TARGET_FILE_DIR:faulty_vulkan>/faulty_vulkan.json"
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  STAND_IN_DXC="${CMAKE_CURRENT_SOURCE_DIR}/stand-in-dxc"
  STAND_IN_WSL="${CMAKE_CURRENT_BINARY_DIR}")
