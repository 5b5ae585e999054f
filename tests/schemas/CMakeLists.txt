assay_add_test(schemas
  SOURCES schemas_test.cpp
  LIBRARIES test_program
  PLUGINS cpu gbench gemm json misbehaving own_kernel own_workload processor python tuned vector_add)
target_compile_definitions(schemas_test PRIVATE SOURCES="${PROJECT_SOURCE_DIR}")
