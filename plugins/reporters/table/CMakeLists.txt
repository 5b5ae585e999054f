assay_add_plugin(table SOURCES table.cpp terminal.cpp LIBRARIES reporting)
