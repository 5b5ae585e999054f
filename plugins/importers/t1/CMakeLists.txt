assay_add_plugin(t1 SOURCES python_expression.cpp t1.cpp LIBRARIES nlohmann_json::nlohmann_json)
