assay_add_plugin(t4 SOURCES t4.cpp LIBRARIES reporting)
