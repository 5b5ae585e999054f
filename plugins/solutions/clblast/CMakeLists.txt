find_path(CLBLAST_INCLUDE_DIR clblast_c.h)
assay_needs(CLBLAST_INCLUDE_DIR "CLBlast's headers (libclblast-dev)")
find_path(OPENCL_INCLUDE_DIR CL/cl.h)
assay_needs(OPENCL_INCLUDE_DIR "the OpenCL headers (ocl-icd-opencl-dev)")

assay_add_plugin(clblast SOURCES clblast.cpp LIBRARIES workload_params)
target_include_directories(clblast_plugin SYSTEM PRIVATE
  "${CLBLAST_INCLUDE_DIR}" "${OPENCL_INCLUDE_DIR}")
target_compile_definitions(clblast_plugin PRIVATE CL_TARGET_OPENCL_VERSION=120)
