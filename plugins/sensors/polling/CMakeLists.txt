# No plugin, but what the bundled sensors share.
add_library(polling STATIC EXCLUDE_FROM_ALL
  gpu_processes.cpp pcie_errors.cpp polled_sensors.cpp rate_limiter.cpp)
target_link_libraries(polling PUBLIC sysfs)
