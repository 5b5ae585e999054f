assay_add_plugin(vector_add SOURCES vector_add.cpp)
target_compile_options(vector_add_plugin PRIVATE -O3)
