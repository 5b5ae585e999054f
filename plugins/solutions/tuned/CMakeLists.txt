pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy>=1.0.3)

# Adds files of kernels/cpu to the list `kernels`. With options, each compiles apart.
function(add_kernels options)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/kernels/cpu/")
  if(options)
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:${options}>")
  endif()
  set(kernels ${kernels} ${ARGN} PARENT_SCOPE)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(units units/x86.cpp)
  set(prefetch_for_writing ";-mprfchw") # A processor that lacks the instruction ignores it.
else()
  set(units units/arm.cpp)
endif()

add_kernels(-O3 attention.cpp chains.cpp fold.cpp map.cpp packer.cpp)
# These unroll their own loops. -O3 would copy each for every mix of its branches.
add_kernels(-O2 decode.cpp row_operators.cpp)
# Addresses that are worked out in vector registers wait behind a whole tile's multiply-adds.
add_kernels("-O3;-fno-tree-slp-vectorize${prefetch_for_writing}" primitives.cpp)
add_kernels("-O2;-fno-tree-vectorize" depthwise.cpp nibble_dots.cpp ${units})
# These have only outer loops, so they compile with the plugin's own files, as one unit.
add_kernels("" conv2d.cpp direct_conv2d.cpp f16_chains.cpp gemm.cpp partition.cpp skinny_gemm.cpp
  small_gemm.cpp tiled_gemm.cpp)
set_source_files_properties(memory_test.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)

assay_add_plugin(tuned
  SOURCES ${kernels}
    attention.cpp
    cache_size.cpp
    conv2d.cpp
    gemm.cpp
    knobs.cpp
    latency.cpp
    memory_test.cpp
    peak.cpp
    planned.cpp
    row_operators.cpp
    streaming.cpp
    thread_ranges.cpp
    tuned.cpp
  LIBRARIES PkgConfig::highway workload_params)
target_include_directories(tuned_plugin PRIVATE "${PROJECT_SOURCE_DIR}")
# Only Highway's assertions need its library, which is slow to load.
target_link_options(tuned_plugin PRIVATE LINKER:--as-needed)
