find_package(CUDAToolkit 12 QUIET)
assay_needs(CUDAToolkit_FOUND "the CUDA Toolkit, 12 or later")
find_path(ASSAY_NVRTC_HEADERS nvrtc.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
assay_needs(ASSAY_NVRTC_HEADERS "the CUDA Toolkit's NVRTC")

# The toolkit's headers and toolkit.hpp, for every plugin that opens one of its libraries.
add_library(cuda_toolkit INTERFACE)
target_include_directories(cuda_toolkit SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
target_include_directories(cuda_toolkit INTERFACE ..)
target_compile_definitions(cuda_toolkit INTERFACE
  ASSAY_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}" ASSAY_CUDA_HEADERS="${ASSAY_NVRTC_HEADERS}")
set(ASSAY_CUDA_LIBRARIES "${CUDAToolkit_LIBRARY_DIR}" CACHE INTERNAL "")
set(ASSAY_CUDA_VERSION "${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR}" CACHE INTERNAL "")

find_path(ASSAY_CUPTI_HEADERS cupti_activity.h NO_DEFAULT_PATH
  PATHS ${CUDAToolkit_INCLUDE_DIRS} "${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include")
if(ASSAY_CUPTI_HEADERS)
  target_include_directories(cuda_toolkit SYSTEM INTERFACE "${ASSAY_CUPTI_HEADERS}")
  set(profiling activity.cpp counters.cpp)
else()
  set(profiling without_cupti.cpp)
endif()

assay_add_plugin(cuda SOURCES cuda.cpp ${profiling} LIBRARIES cuda_family cuda_toolkit)
