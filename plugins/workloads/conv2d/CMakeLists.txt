assay_add_plugin(conv2d SOURCES conv2d.cpp)
target_compile_options(conv2d_plugin PRIVATE -O3)
