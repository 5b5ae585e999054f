# No plugin, but how sensors and backends read the files of /sys and /proc.
add_library(sysfs STATIC EXCLUDE_FROM_ALL system_file.cpp)
target_include_directories(sysfs PUBLIC ..)
