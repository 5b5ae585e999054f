# CUB chooses its kernels and their shapes in host code, which only nvcc can compile. That part is a
# library of its own, with CUDA's runtime inside, and the plugin opens it on first use.
set(ASSAY_CUB_TARGETS "-gencode=arch=compute_75,code=compute_75;-gencode=arch=compute_90,code=[sm_90,compute_90]"
  CACHE STRING "What nvcc compiles CUB for; the driver finishes the PTX on other cards")

set(nvcc "${CUDAToolkit_NVCC_EXECUTABLE}" -ccbin "${CMAKE_CXX_COMPILER}" -std=c++17)
if(TARGET cuda_toolkit AND CUDAToolkit_NVCC_EXECUTABLE AND NOT ASSAY_NVCC_WORKS)
  execute_process(COMMAND ${nvcc} -E -x cu -include cub/version.cuh /dev/null
    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(NOT failed)
    set(ASSAY_NVCC_WORKS TRUE CACHE INTERNAL "")
  endif()
endif()
assay_needs(ASSAY_NVCC_WORKS "CUB, and an nvcc that accepts this C++ compiler")

add_custom_command(OUTPUT reduce.o
  COMMAND ${nvcc} ${ASSAY_CUB_TARGETS} -O2 -DNDEBUG -Xcompiler=-fPIC,-fvisibility=hidden
          -c -o reduce.o "${CMAKE_CURRENT_SOURCE_DIR}/reduce.cu"
  DEPENDS reduce.cu reduce.hpp
  COMMENT "Building CUB's reductions with nvcc"
  VERBATIM)
# CMake links it, not nvcc, so that packaging/make-portable finds the command.
add_library(assay_cub SHARED "${CMAKE_CURRENT_BINARY_DIR}/reduce.o")
set_target_properties(assay_cub PROPERTIES LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/assay"
  LINK_LIBRARIES "${CUDA_cudart_static_LIBRARY};Threads::Threads;${CMAKE_DL_LIBS};rt")
install(TARGETS assay_cub DESTINATION lib/assay)

# The toolkit has CUB's licence only at the top of its headers.
cmake_path(GET CUDAToolkit_NVCC_EXECUTABLE PARENT_PATH programs)
find_file(cub_header cub/version.cuh NO_CACHE HINTS "${programs}/../include" PATH_SUFFIXES cccl)
install(FILES "${cub_header}" DESTINATION share/doc/assay/licences RENAME cub OPTIONAL)

assay_add_plugin(cub SOURCES cub.cpp errors.cpp LIBRARIES cuda_toolkit workload_params)
add_dependencies(cub_plugin assay_cub)
