assay_add_plugin(gemm
  SOURCES epilogue.cpp gemm.cpp inputs.cpp layout.cpp projection.cpp reference.cpp
  LIBRARIES workload_checking)
target_compile_options(gemm_plugin PRIVATE -O3)
