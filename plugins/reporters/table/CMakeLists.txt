assay_add_plugin(table SOURCES page.cpp table.cpp LIBRARIES report_wording)
