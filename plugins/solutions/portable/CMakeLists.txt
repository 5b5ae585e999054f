assay_add_plugin(portable LIBRARIES workload_params SOURCES
  attention.cpp kernels.cpp matrix_units.cpp microbenchmarks.cpp portable.cpp products.cpp
  row_operators.cpp scaled_product.cpp streaming.cpp tiling.cpp)

# files.inc lists every kernel's name and text.
file(GLOB kernels CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/portable/*")
set(files "")
foreach(kernel IN LISTS kernels)
  get_filename_component(name "${kernel}" NAME)
  assay_embed(portable_plugin ${name} "${kernel}")
  string(APPEND files "{\"${name}\",\n#include \"${name}.inc\"\n},\n")
endforeach()
file(CONFIGURE OUTPUT portable_plugin_embedded/files.inc CONTENT "${files}")
