assay_add_plugin(junit SOURCES junit.cpp LIBRARIES report_wording)
