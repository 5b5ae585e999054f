# No plugin, but all that the bundled sensors share.
add_library(sensing STATIC EXCLUDE_FROM_ALL hwmon.cpp system_file.cpp gpu_processes.cpp)
target_include_directories(sensing PUBLIC ..)
target_link_libraries(sensing PUBLIC assay::sdk)
