assay_add_plugin(json SOURCES json.cpp)
