# Apart, so that tests can tell it the time.
add_library(amdgpu_sensors STATIC kfd.cpp throttle.cpp amdgpu_sensors.cpp)
target_link_libraries(amdgpu_sensors PUBLIC polling)

assay_add_plugin(amdgpu SOURCES plugin.cpp LIBRARIES amdgpu_sensors)
