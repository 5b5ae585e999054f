assay_add_plugin(latency SOURCES latency.cpp LIBRARIES workload_params)
target_compile_options(latency_plugin PRIVATE -O3)
