assay_add_plugin(copy SOURCES copy.cpp)
