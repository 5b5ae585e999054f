assay_add_plugin(markdown SOURCES markdown.cpp LIBRARIES report_wording)
