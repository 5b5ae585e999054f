set(ASSAY_CUTLASS_ROOT "${PROJECT_SOURCE_DIR}/build/cutlass" CACHE PATH
  "Where to look first for CUTLASS's include/")
find_path(headers cutlass/version.h NO_CACHE HINTS "${ASSAY_CUTLASS_ROOT}/include")

# The kernels reach into CUTLASS's parts, which change from one release to the next.
set(found FALSE)
if(TARGET cuda_toolkit AND headers)
  file(STRINGS "${headers}/cutlass/version.h" lines REGEX "^#define CUTLASS_(MAJOR|MINOR|PATCH) ")
  string(REGEX MATCHALL "[0-9]+" numbers "${lines}")
  list(JOIN numbers . version)
  string(REGEX MATCH "^4\\.3\\." found "${version}")
endif()
assay_needs(found "the CUDA Toolkit, and CUTLASS 4.3, which packaging/install-cutlass gets with micromamba")

assay_add_plugin(cutlass SOURCES configuration.cpp cutlass.cpp problem.cpp source.cpp tensor_maps.cpp
  LIBRARIES cuda_toolkit workload_params)
target_compile_definitions(cutlass_plugin PRIVATE ASSAY_CUTLASS_VERSION="${version}")
file(GLOB kernels CONFIGURE_DEPENDS device/*)
foreach(kernel IN LISTS kernels)
  get_filename_component(name "${kernel}" NAME)
  assay_embed(cutlass_plugin ${name} "${kernel}")
endforeach()

# No distribution has the headers, so they travel with the plugin, one folder above it. Those named
# _ext are a third of them, for shapes that are used only on request.
file(COPY "${headers}/cute" "${headers}/cutlass" DESTINATION "${ASSAY_PLUGIN_FOLDER}/../cutlass"
  PATTERN "*_ext.hpp" EXCLUDE)
install(DIRECTORY "${ASSAY_PLUGIN_FOLDER}/../cutlass" DESTINATION lib/assay)
install(DIRECTORY "${ASSAY_CUTLASS_ROOT}/licenses" DESTINATION share/doc/assay-cutlass OPTIONAL)
