# Apart, so that tests can tell it the time. It needs none of NVIDIA's headers.
add_library(nvml_sensors STATIC nvlink_errors.cpp nvml_sensors.cpp xid.cpp)
target_link_libraries(nvml_sensors PUBLIC polling)

assay_add_plugin(nvml SOURCES plugin.cpp LIBRARIES nvml_sensors)
