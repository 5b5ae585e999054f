assay_add_plugin(gbench SOURCES gbench.cpp LIBRARIES reporting)
