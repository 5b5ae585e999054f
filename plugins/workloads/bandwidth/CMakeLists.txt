assay_add_plugin(bandwidth SOURCES bandwidth.cpp)
target_compile_options(bandwidth_plugin PRIVATE -O3)
