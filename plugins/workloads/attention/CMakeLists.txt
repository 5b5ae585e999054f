assay_add_plugin(attention SOURCES attention.cpp LIBRARIES workload_checking)
target_compile_options(attention_plugin PRIVATE -O3)
