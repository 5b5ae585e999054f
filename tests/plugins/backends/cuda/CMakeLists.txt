if(NOT TARGET cuda_plugin)
  return()
endif()

# A stand-in for a vendor's library. It has that library's soname, so once a test has opened it by
# its path, a plugin that asks for the soname gets it.
function(assay_add_stand_in name soname)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/stand_ins")
  target_link_options(${name} PRIVATE "LINKER:-soname,${soname}")
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE assay::sdk cuda_toolkit Threads::Threads)
  target_compile_options(${name} PRIVATE -O0)
endfunction()

assay_add_stand_in(mock_driver libcuda.so.1 mock_driver.cpp mock_graphs.cpp mock_tensor_maps.cpp)
if(ASSAY_CUPTI_HEADERS)
  assay_add_stand_in(mock_cupti libcupti.so.13 mock_cupti.cpp)
  add_dependencies(mock_driver mock_cupti)
endif()
assay_needs(ASSAY_CUPTI_HEADERS "the CUDA Toolkit's CUPTI")

find_library(ASSAY_CUDA_STUB cuda PATHS "${ASSAY_CUDA_LIBRARIES}/stubs" NO_DEFAULT_PATH REQUIRED)
find_library(ASSAY_NVRTC nvrtc HINTS "${ASSAY_CUDA_LIBRARIES}" REQUIRED)
find_path(ASSAY_HIP_HEADERS hip/hip_runtime_api.h HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include)
assay_needs(ASSAY_HIP_HEADERS "HIP's headers (libamdhip64-dev)")

assay_add_stand_in(hip_on_cuda libamdhip64.so.7 hip_on_cuda.cpp)
target_include_directories(hip_on_cuda SYSTEM PRIVATE "${ASSAY_HIP_HEADERS}")
target_compile_definitions(hip_on_cuda PRIVATE __HIP_PLATFORM_AMD__)
target_link_libraries(hip_on_cuda PRIVATE "${ASSAY_CUDA_STUB}" "${ASSAY_NVRTC}" ${CMAKE_DL_LIBS})
# A path to the stub's folder would hide the real driver.
set_target_properties(hip_on_cuda PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${ASSAY_CUDA_LIBRARIES}")

assay_add_test(cuda SOURCES backend_test.cpp driver_test.cpp timing_test.cpp
  LIBRARIES test_program cuda_toolkit fmt::fmt PLUGINS amdgpu copy cuda hip json nvml transfer)
target_compile_definitions(cuda_test PRIVATE ASSAY_CUDA_STUB="${ASSAY_CUDA_STUB}")
add_dependencies(cuda_test assay mock_driver mock_nvml hip_on_cuda)

# The parts of the backend that are tested without it.
set(cuda "${PROJECT_SOURCE_DIR}/plugins/backends/cuda")
target_sources(cuda_test PRIVATE
  "${cuda}/peak_rates.cpp" "${cuda}/usual_counters.cpp" "${cuda}_family/trace.cpp")
if(EXISTS "${ASSAY_CUPTI_HEADERS}/cupti_range_profiler.h")
  target_sources(cuda_test PRIVATE "${cuda}/cupti.cpp" "${cuda}/metric_set.cpp")
endif()
