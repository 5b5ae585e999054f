set(ASSAY_SHADERC_ROOT "${PROJECT_SOURCE_DIR}/build/shaderc" CACHE PATH
  "Where packaging/install-shaderc puts glslc and Khronos' headers")
find_path(vulkan_headers vulkan/vulkan_core.h NO_CACHE HINTS "${ASSAY_SHADERC_ROOT}/include")
find_path(spirv_headers spirv/unified1/spirv.hpp11 NO_CACHE HINTS "${ASSAY_SHADERC_ROOT}/include")
set(vulkan_found FALSE)
if(vulkan_headers AND spirv_headers AND TARGET shaders)
  file(STRINGS "${vulkan_headers}/vulkan/vulkan_core.h" has_extension REGEX "define VK_NV_cooperative_matrix2 ")
  file(STRINGS "${spirv_headers}/spirv/unified1/spirv.hpp11" has_names REGEX "CapabilityToString")
  if(has_extension AND has_names)
    set(vulkan_found TRUE)
  endif()
endif()
assay_needs(vulkan_found
  "Vulkan's and SPIR-V's headers of 1.3.300 or later, which packaging/install-shaderc gets with micromamba")

assay_add_plugin(vulkan LIBRARIES kernel_defines pcie_link shaders SOURCES
  api.cpp capabilities.cpp compiler.cpp constants.cpp features.cpp instance.cpp kernel.cpp memory.cpp
  physical_device.cpp queue.cpp reflection.cpp shader_text.cpp spirv.cpp structured_buffers.cpp
  timestamps.cpp tools.cpp vulkan.cpp)
target_include_directories(vulkan_plugin SYSTEM PRIVATE "${vulkan_headers}" "${spirv_headers}")
target_compile_definitions(vulkan_plugin PRIVATE SPV_ENABLE_UTILITY_CODE)

# The programs travel with the plugin, and find their libraries in ../lib. Without them, the plugin
# runs those on PATH.
if(NOT EXISTS "${ASSAY_SHADERC_ROOT}/pinned")
  return()
endif()
set(tools "${ASSAY_PLUGIN_FOLDER}/../shaderc")
file(MAKE_DIRECTORY "${tools}/bin" "${tools}/lib")
foreach(file bin/glslc bin/spirv-dis bin/spirv-val lib/libshaderc.so.1 lib/libglslang.so.16
    lib/libSPIRV-Tools.so lib/libSPIRV-Tools-opt.so lib/libstdc++.so.6 lib/libgcc_s.so.1)
  add_custom_command(OUTPUT "${tools}/${file}" DEPENDS "${ASSAY_SHADERC_ROOT}/pinned" VERBATIM
    COMMAND "${CMAKE_STRIP}" --strip-unneeded -o "${tools}/${file}" "${ASSAY_SHADERC_ROOT}/${file}")
  target_sources(vulkan_plugin PRIVATE "${tools}/${file}")
endforeach()
install(DIRECTORY "${tools}/bin" DESTINATION lib/assay/shaderc USE_SOURCE_PERMISSIONS)
install(DIRECTORY "${tools}/lib" DESTINATION lib/assay/shaderc)
install(DIRECTORY "${ASSAY_SHADERC_ROOT}/licenses" "${ASSAY_SHADERC_ROOT}/share/licenses"
  DESTINATION share/doc/assay-vulkan OPTIONAL)
