assay_add_plugin(bandwidth SOURCES bandwidth.cpp LIBRARIES workload_checking)
target_compile_options(bandwidth_plugin PRIVATE -O3)
