assay_add_plugin(elementwise SOURCES elementwise.cpp)
target_compile_options(elementwise_plugin PRIVATE -O3)
