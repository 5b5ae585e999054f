# Apart, so that tests can tell it the time.
add_library(amdgpu_watch STATIC kfd.cpp throttle.cpp watch.cpp)
set_target_properties(amdgpu_watch PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(amdgpu_watch PUBLIC sensing)

assay_add_plugin(amdgpu SOURCES plugin.cpp LIBRARIES amdgpu_watch)
