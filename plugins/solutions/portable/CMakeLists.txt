assay_add_plugin(portable SOURCES kernels.cpp portable.cpp probes.cpp products.cpp streaming.cpp)

file(GLOB kernels CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/portable/*")
foreach(kernel IN LISTS kernels)
  get_filename_component(name "${kernel}" NAME)
  assay_embed(portable_plugin ${name} "${kernel}")
endforeach()
