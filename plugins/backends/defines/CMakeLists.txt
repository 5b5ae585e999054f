# No plugin, but how the backends that compile kernels write a source's defines.
add_library(kernel_defines STATIC EXCLUDE_FROM_ALL defines.cpp)
target_include_directories(kernel_defines PUBLIC ..)
