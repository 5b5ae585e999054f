# No plugin, but what a compiled GPU kernel takes of a compute unit. It needs no vendor's headers.
add_library(gpu_occupancy STATIC EXCLUDE_FROM_ALL occupancy.cpp resources.cpp)
target_include_directories(gpu_occupancy PUBLIC ..)
