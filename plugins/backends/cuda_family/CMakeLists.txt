# No plugin, but all that the cuda and hip backends share. It needs neither vendor's headers.
add_library(cuda_family STATIC EXCLUDE_FROM_ALL compiler.cpp device.cpp timers.cpp)
target_include_directories(cuda_family PUBLIC ..)
target_link_libraries(cuda_family PUBLIC assay::sdk fmt::fmt PRIVATE pcie_link)
assay_embed(cuda_family gate gate.cu)
assay_embed(cuda_family flush flush.cu)
# Tests use the compiler without a driver.
set_source_files_properties(compiler.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
