# No plugin, but checks that several bundled workloads share, and that the SDK does not promise.
add_library(workload_checking STATIC EXCLUDE_FROM_ALL
  activation.cpp long_sum.cpp narrow_inputs.cpp narrowing.cpp suspects.cpp whole_products.cpp)
target_link_libraries(workload_checking PUBLIC workload_params)
target_compile_options(workload_checking PRIVATE -O3)
