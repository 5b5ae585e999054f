assay_add_plugin(gemm SOURCES gemm.cpp LIBRARIES workload_checking)
target_compile_options(gemm_plugin PRIVATE -O3)
