assay_add_plugin(winners SOURCES c_header.cpp python_table.cpp winner_tables.cpp winners.cpp LIBRARIES reporting)
