# Apart, so that tests can tell it the time. It needs none of NVIDIA's headers.
add_library(nvml_watch STATIC watch.cpp xid.cpp)
target_link_libraries(nvml_watch PUBLIC sensing)

assay_add_plugin(nvml SOURCES plugin.cpp LIBRARIES nvml_watch)
