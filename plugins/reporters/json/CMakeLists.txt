assay_add_plugin(json SOURCES json.cpp LIBRARIES nlohmann_json::nlohmann_json)
