# No plugin, but all that the cuda and hip backends share. It needs neither vendor's headers.
add_library(cuda_family STATIC EXCLUDE_FROM_ALL
  backend.cpp blocking_kernel.cpp compiler.cpp kernel.cpp kernel_report.cpp memory.cpp staging.cpp
  timers.cpp trace.cpp)
target_include_directories(cuda_family PUBLIC ..)
target_link_libraries(cuda_family PUBLIC gpu_occupancy PRIVATE kernel_defines pcie_link)
assay_embed(cuda_family blocking_kernel blocking_kernel.cu)
assay_embed(cuda_family flush flush.cu)
