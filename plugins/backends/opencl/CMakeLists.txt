find_path(OPENCL_INCLUDE_DIR CL/cl.h)
assay_needs(OPENCL_INCLUDE_DIR "the OpenCL headers (ocl-icd-opencl-dev)")

assay_add_plugin(opencl
  SOURCES api.cpp buffer.cpp devices.cpp opencl.cpp program.cpp timer.cpp
  LIBRARIES Threads::Threads)
target_include_directories(opencl_plugin SYSTEM PRIVATE "${OPENCL_INCLUDE_DIR}")
target_compile_definitions(opencl_plugin PRIVATE CL_TARGET_OPENCL_VERSION=120)
assay_embed(opencl_plugin evict.cl evict.cl)
