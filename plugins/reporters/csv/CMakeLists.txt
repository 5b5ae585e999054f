assay_add_plugin(csv SOURCES csv.cpp LIBRARIES report_wording)
