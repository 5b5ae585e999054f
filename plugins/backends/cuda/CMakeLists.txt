find_package(CUDAToolkit 12 QUIET)
assay_needs(CUDAToolkit_FOUND "the CUDA Toolkit, 12 or later")
find_path(ASSAY_NVRTC_HEADERS nvrtc.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
assay_needs(ASSAY_NVRTC_HEADERS "the CUDA Toolkit's NVRTC")

# The toolkit's headers and the way to its libraries, for every plugin that opens one.
add_library(cuda_toolkit STATIC search_cache.cpp toolkit.cpp)
target_include_directories(cuda_toolkit SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_include_directories(cuda_toolkit PUBLIC ..)
target_compile_definitions(cuda_toolkit PUBLIC
  ASSAY_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}" ASSAY_CUDA_HEADERS="${ASSAY_NVRTC_HEADERS}")
set(ASSAY_CUDA_LIBRARIES "${CUDAToolkit_LIBRARY_DIR}" CACHE INTERNAL "")
set(ASSAY_CUDA_VERSION "${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR}" CACHE INTERNAL "")

assay_add_plugin(cuda SOURCES cuda.cpp driver_api.cpp inspect.cpp nvrtc.cpp peak_rates.cpp
  LIBRARIES cuda_family cuda_toolkit)

find_path(ASSAY_CUPTI_HEADERS cupti_activity.h NO_DEFAULT_PATH
  PATHS ${CUDAToolkit_INCLUDE_DIRS} "${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include")
if(ASSAY_CUPTI_HEADERS)
  target_include_directories(cuda_toolkit SYSTEM INTERFACE "${ASSAY_CUPTI_HEADERS}")
  target_sources(cuda_plugin PRIVATE activity.cpp counters.cpp cupti.cpp usual_counters.cpp)
else()
  target_sources(cuda_plugin PRIVATE without_cupti.cpp)
endif()
if(EXISTS "${ASSAY_CUPTI_HEADERS}/cupti_range_profiler.h")
  target_sources(cuda_plugin PRIVATE metric_set.cpp range_profiler.cpp)
  target_compile_definitions(cuda_plugin PRIVATE ASSAY_HAS_RANGE_PROFILER)
endif()
