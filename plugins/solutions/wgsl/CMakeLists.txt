assay_add_plugin(wgsl LIBRARIES workload_params SOURCES passes.cpp plans.cpp plugin.cpp program.cpp)

# files.inc lists the name and the text of each kernel's file.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/wgsl/*.wgsl")
set(files "")
foreach(kernel IN LISTS kernels)
  get_filename_component(name "${kernel}" NAME_WE)
  assay_embed(wgsl_plugin ${name} "${kernel}")
  string(APPEND files "{\"${name}\",\n#include \"${name}.inc\"\n},\n")
endforeach()
file(CONFIGURE OUTPUT files.inc CONTENT "${files}" @ONLY)
target_include_directories(wgsl_plugin PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
