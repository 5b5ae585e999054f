assay_add_plugin(memory_test SOURCES memory_test.cpp LIBRARIES fmt::fmt)
target_compile_options(memory_test_plugin PRIVATE -O3)
