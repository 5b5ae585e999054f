assay_add_plugin(attention
  SOURCES attention.cpp inputs.cpp kv_cache.cpp means.cpp reference.cpp
  LIBRARIES workload_checking)
target_compile_options(attention_plugin PRIVATE -O3)
