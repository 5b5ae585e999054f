assay_add_plugin(reduction SOURCES reduction.cpp LIBRARIES workload_checking)
target_compile_options(reduction_plugin PRIVATE -O3)
