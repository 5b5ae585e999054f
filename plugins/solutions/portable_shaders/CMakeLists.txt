assay_add_plugin(portable_shaders LIBRARIES workload_params SOURCES
  matrix_units.cpp passes.cpp plugin.cpp probes.cpp products.cpp program.cpp streaming.cpp)

# files.inc lists the name and the text of each kernel's file.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS
  "${PROJECT_SOURCE_DIR}/kernels/hlsl/*" "${PROJECT_SOURCE_DIR}/kernels/wgsl/*")
set(files "")
foreach(kernel IN LISTS kernels)
  get_filename_component(name "${kernel}" NAME)
  assay_embed(portable_shaders_plugin ${name} "${kernel}")
  string(APPEND files "{\"${name}\",\n#include \"${name}.inc\"\n},\n")
endforeach()
file(CONFIGURE OUTPUT portable_shaders_plugin_embedded/files.inc CONTENT "${files}" @ONLY)
