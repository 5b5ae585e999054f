assay_add_plugin(csv SOURCES csv.cpp sparse_table.cpp LIBRARIES reporting)
