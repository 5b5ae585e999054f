assay_add_plugin(attention SOURCES attention.cpp)
target_compile_options(attention_plugin PRIVATE -O3)
