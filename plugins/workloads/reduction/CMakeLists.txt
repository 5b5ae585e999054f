assay_add_plugin(reduction SOURCES reduction.cpp)
target_compile_options(reduction_plugin PRIVATE -O3)
