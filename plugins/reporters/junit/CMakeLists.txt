assay_add_plugin(junit SOURCES junit.cpp test_suite.cpp LIBRARIES reporting)
