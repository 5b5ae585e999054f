find_path(VKD3D_HEADERS vkd3d.h PATH_SUFFIXES vkd3d)
assay_needs(VKD3D_HEADERS "vkd3d's headers (libvkd3d-headers)")
find_path(DIRECTX_HEADERS dxguids/dxguids.h)
assay_needs(DIRECTX_HEADERS "Microsoft's DirectX-Headers (directx-headers-dev)")
find_path(VULKAN_HEADERS vulkan/vulkan_core.h)
assay_needs(VULKAN_HEADERS "Vulkan's headers (libvulkan-dev)")

add_library(hlsl_compilers STATIC EXCLUDE_FROM_ALL
  compiler.cpp declarations.cpp dxbc.cpp dxc.cpp dxc_listing.cpp shader.cpp staged_source.cpp
  tokens.cpp vkd3d_compiler.cpp)
target_link_libraries(hlsl_compilers PUBLIC kernel_defines)

# direct3d.hpp says why these are compiled twice.
foreach(runtime vkd3d wsl)
  add_library(d3d12_${runtime} STATIC EXCLUDE_FROM_ALL
    backend.cpp dispatcher.cpp memory.cpp pipeline.cpp queue.cpp timestamps.cpp ${runtime}_runtime.cpp)
  target_link_libraries(d3d12_${runtime} PRIVATE hlsl_compilers pcie_link shaders)
endforeach()
target_include_directories(d3d12_vkd3d SYSTEM PRIVATE "${VKD3D_HEADERS}" "${VULKAN_HEADERS}")
target_include_directories(d3d12_wsl SYSTEM PRIVATE "${DIRECTX_HEADERS}" "${DIRECTX_HEADERS}/wsl/stubs")
target_compile_definitions(d3d12_wsl PRIVATE ASSAY_D3D12_WSL)

assay_add_plugin(d3d12 LIBRARIES d3d12_vkd3d d3d12_wsl SOURCES d3d12.cpp)

# The plugin looks here first. It leads nowhere until packaging/install-vkd3d-compiler has run.
file(MAKE_DIRECTORY "${ASSAY_PLUGIN_FOLDER}")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/build/vkd3d-compiler/vkd3d-compiler"
  "${ASSAY_PLUGIN_FOLDER}/../vkd3d-compiler" SYMBOLIC)
# An installation carries the script instead, as that compiler needs a C library of its own.
install(PROGRAMS "${PROJECT_SOURCE_DIR}/packaging/install-vkd3d-compiler" DESTINATION share/assay)
