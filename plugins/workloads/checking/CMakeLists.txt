# No plugin, but checks that several bundled workloads share, and that the SDK does not promise.
add_library(workload_checking INTERFACE)
target_include_directories(workload_checking INTERFACE ..)
