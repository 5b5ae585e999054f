assay_add_plugin(gemm
  SOURCES epilogue.cpp gemm.cpp inputs.cpp layout.cpp operands.cpp projection.cpp
    quantised_inputs.cpp reference.cpp routing.cpp
  LIBRARIES workload_checking)
target_compile_options(gemm_plugin PRIVATE -O3)
