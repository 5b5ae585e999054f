set(ASSAY_WGPU_ROOT "${PROJECT_SOURCE_DIR}/build/wgpu-native" CACHE PATH
  "Where to look first for wgpu-native's include/ and lib/")
find_path(wgpu_headers wgpu.h NO_CACHE
  HINTS "${ASSAY_WGPU_ROOT}/include" PATH_SUFFIXES webgpu wgpu)
find_library(wgpu_library libwgpu_native.so NO_CACHE HINTS "${ASSAY_WGPU_ROOT}/lib")

# The headers state no version, so they are known by a type that only those of 27 have.
set(wgpu_found FALSE)
if(wgpu_headers AND wgpu_library)
  try_compile(wgpu_found SOURCE_FROM_CONTENT version.c [[
    #include <wgpu.h>
    int main(void) {
      return sizeof(WGPUInstanceCapabilities) + sizeof(&wgpuQueueGetTimestampPeriod);
    }]] NO_CACHE CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${wgpu_headers}")
endif()
assay_needs(wgpu_found "wgpu-native 27, which packaging/install-wgpu gets with micromamba")
find_path(VULKAN_HEADERS vulkan/vulkan_core.h)
assay_needs(VULKAN_HEADERS "Vulkan's headers (libvulkan-dev)")

assay_add_plugin(wgpu LIBRARIES kernel_defines pcie_link shaders SOURCES
  abort_trap.cpp adapters.cpp api.cpp identity.cpp kernel.cpp memory.cpp queue.cpp
  timestamps.cpp wgpu.cpp wgsl_constants.cpp wgsl_declarations.cpp wgsl_interface.cpp
  workgroup_zeroing.cpp)
target_include_directories(wgpu_plugin SYSTEM PRIVATE "${wgpu_headers}" "${VULKAN_HEADERS}")
assay_embed(wgpu_plugin flush flush.wgsl)

# No distribution has the library, so it travels with the plugin, one folder above it.
configure_file("${wgpu_library}" "${ASSAY_PLUGIN_FOLDER}/../libwgpu_native.so" COPYONLY)
install(FILES "${ASSAY_PLUGIN_FOLDER}/../libwgpu_native.so" DESTINATION lib/assay)
install(DIRECTORY "${ASSAY_WGPU_ROOT}/licenses" DESTINATION share/doc/assay-wgpu OPTIONAL)
