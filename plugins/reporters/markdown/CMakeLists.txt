assay_add_plugin(markdown SOURCES markdown.cpp markup.cpp LIBRARIES reporting)
