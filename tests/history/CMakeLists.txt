assay_add_test(history ONE_PROCESS
  SOURCES command_test.cpp trend_test.cpp
  LIBRARIES test_program fmt::fmt
  PLUGINS cpu csv json table tuned vector_add)
target_compile_definitions(history_test PRIVATE SOURCES="${PROJECT_SOURCE_DIR}")
