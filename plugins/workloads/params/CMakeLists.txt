# No plugin, but each workload's parameters as a struct, which the workload and its solutions share.
add_library(workload_params STATIC EXCLUDE_FROM_ALL
  attention.cpp conv2d.cpp gemm.cpp grouped_gemm.cpp input_type.cpp latency.cpp peak.cpp
  quantisation.cpp transformer.cpp vector.cpp)
target_include_directories(workload_params PUBLIC ..)
