assay_add_test(cli
  SOURCES commands_test.cpp faults_test.cpp measuring_test.cpp
  LIBRARIES test_program
  PLUGINS cpu vector_add gemm tuned table json misbehaving toy plain_c crashes future incomplete)
target_compile_definitions(cli_test PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
