assay_add_plugin(launch SOURCES launch.cpp)
