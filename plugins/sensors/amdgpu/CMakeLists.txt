# Apart, so that tests can tell it the time.
add_library(amdgpu_watch STATIC kfd.cpp throttle.cpp watch.cpp)
target_link_libraries(amdgpu_watch PUBLIC sensing)

assay_add_plugin(amdgpu SOURCES plugin.cpp LIBRARIES amdgpu_watch)
