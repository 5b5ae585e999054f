assay_add_plugin(peak
  SOURCES matrix_chains.cpp narrow_chains.cpp peak.cpp vector_chains.cpp
  LIBRARIES workload_checking)
target_compile_options(peak_plugin PRIVATE -O3)
