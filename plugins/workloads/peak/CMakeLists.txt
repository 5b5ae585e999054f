assay_add_plugin(peak SOURCES peak.cpp)
target_compile_options(peak_plugin PRIVATE -O3)
