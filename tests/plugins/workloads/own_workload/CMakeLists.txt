assay_add_test(own_workload
  SOURCES own_workload_test.cpp problems_test.cpp stress_test.cpp
  LIBRARIES test_program
  PLUGINS cpu csv gemm json junit markdown own_kernel own_workload table vector_add)
target_compile_definitions(own_workload_test PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
if(TARGET opencl_plugin)
  add_dependencies(own_workload_test opencl_plugin)
  target_compile_definitions(own_workload_test PRIVATE HAS_OPENCL)
endif()
