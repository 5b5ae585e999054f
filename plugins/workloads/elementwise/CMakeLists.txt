assay_add_plugin(elementwise SOURCES elementwise.cpp LIBRARIES workload_checking)
target_compile_options(elementwise_plugin PRIVATE -O3)
