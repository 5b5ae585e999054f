assay_add_plugin(collectives SOURCES collectives.cpp)
target_compile_options(collectives_plugin PRIVATE -O3)
