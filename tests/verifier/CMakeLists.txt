assay_add_test(verifier
  SOURCES long_load_test.cpp shortcuts_test.cpp timed_operations_test.cpp transformer_test.cpp verifier_test.cpp
    quantised_test.cpp
  LIBRARIES test_program
  PLUGINS attention bandwidth conv2d cpu elementwise gemm json own_kernel own_workload reduction
    transformer tuned vector_add)
target_compile_definitions(verifier_test PRIVATE KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels")
if(TARGET opencl_plugin)
  add_dependencies(verifier_test opencl_plugin)
  target_compile_definitions(verifier_test PRIVATE HAS_OPENCL)
endif()

# The tests compile these as they run. This target is never built: it tells clang-tidy that they are C.
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.c)
add_library(verifier_kernels OBJECT EXCLUDE_FROM_ALL ${kernels})
set_target_properties(verifier_kernels PROPERTIES UNITY_BUILD OFF C_EXTENSIONS ON)
