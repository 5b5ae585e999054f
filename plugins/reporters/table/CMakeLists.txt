assay_add_plugin(table SOURCES cells.cpp page.cpp table.cpp)
