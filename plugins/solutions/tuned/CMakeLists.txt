pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy>=1.0.3)

set(kernels
  attention.cpp
  chains.cpp
  conv2d.cpp
  decode.cpp
  depthwise.cpp
  fold.cpp
  gemm.cpp
  map.cpp
  narrow_units.cpp
  partition.cpp
  primitives.cpp
  row_operators.cpp)
list(TRANSFORM kernels PREPEND "${PROJECT_SOURCE_DIR}/kernels/cpu/")
set_source_files_properties(${kernels} memory_test.cpp
  PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
# These unroll their own loops. -O3 would copy each for every mix of its branches.
set_source_files_properties("${PROJECT_SOURCE_DIR}/kernels/cpu/decode.cpp"
  "${PROJECT_SOURCE_DIR}/kernels/cpu/row_operators.cpp"
  PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O2>)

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
