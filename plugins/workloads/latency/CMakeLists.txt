assay_add_plugin(latency SOURCES latency.cpp)
target_compile_options(latency_plugin PRIVATE -O3)
