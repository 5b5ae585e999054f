assay_add_plugin(table SOURCES history_table.cpp links_table.cpp table.cpp terminal.cpp LIBRARIES reporting)
