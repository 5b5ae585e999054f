assay_add_test(reporters
  SOURCES for_people_test.cpp for_programs_test.cpp real_run_test.cpp
  LIBRARIES test_program
  PLUGINS csv gbench json junit markdown prometheus table cpu misbehaving tuned vector_add)
target_compile_definitions(reporters_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
