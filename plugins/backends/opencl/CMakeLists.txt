find_path(OPENCL_INCLUDE_DIR CL/cl.h)
assay_needs(OPENCL_INCLUDE_DIR "the OpenCL headers (ocl-icd-opencl-dev)")

# Apart, so that tests can answer for drivers that are not here.
add_library(opencl_identity STATIC identity.cpp)
target_include_directories(opencl_identity SYSTEM PUBLIC "${OPENCL_INCLUDE_DIR}")
target_compile_definitions(opencl_identity PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(opencl_identity PRIVATE pcie_link)

assay_add_plugin(opencl
  SOURCES api.cpp buffer.cpp cache_flush.cpp devices.cpp kernel.cpp opencl.cpp program.cpp
    signatures.cpp timer.cpp
  LIBRARIES cpu_limits kernel_defines opencl_identity Threads::Threads)
assay_embed(opencl_plugin flush flush.cl)
