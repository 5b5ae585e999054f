assay_add_plugin(gemm SOURCES gemm.cpp)
target_compile_options(gemm_plugin PRIVATE -O3)
