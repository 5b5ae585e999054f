assay_add_test(table SOURCES table_test.cpp LIBRARIES test_rig PLUGINS table json)
target_compile_definitions(table_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
