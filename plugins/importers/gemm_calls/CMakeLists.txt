# The shared library, as the archive's code is not position-independent.
find_library(YAML_CPP_SHARED_LIBRARY yaml-cpp REQUIRED)
assay_add_plugin(gemm_calls
  SOURCES bench_log.cpp gemm_calls.cpp gemm_list.cpp tensile.cpp trace_log.cpp
  LIBRARIES ${YAML_CPP_SHARED_LIBRARY})
