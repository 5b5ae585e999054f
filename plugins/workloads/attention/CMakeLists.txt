assay_add_plugin(attention
  SOURCES attention.cpp inputs.cpp means.cpp reference.cpp
  LIBRARIES workload_checking)
target_compile_options(attention_plugin PRIVATE -O3)
