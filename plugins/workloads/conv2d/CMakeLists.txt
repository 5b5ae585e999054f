assay_add_plugin(conv2d SOURCES conv2d.cpp LIBRARIES workload_checking)
target_compile_options(conv2d_plugin PRIVATE -O3)
