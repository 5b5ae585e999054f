# One plugin of every role, which breaks the rule that FLAW names when it is run.
assay_add_plugin(flawed SOURCES flawed.cpp LIBRARIES assay_common Threads::Threads
  FOLDER "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_options(flawed_plugin PRIVATE -O0)
add_library(leaky MODULE leaky.c)
target_link_libraries(leaky PRIVATE assay::sdk)

assay_add_test(conformance SOURCES conformance_test.cpp LIBRARIES test_program PLUGINS flawed cpu tuned vector_add)
add_dependencies(conformance_test leaky)
target_compile_definitions(conformance_test PRIVATE
  FLAWED="$<TARGET_FILE:flawed_plugin>" LEAKY="$<TARGET_FILE:leaky>"
  IS_STRICT=$<BOOL:${ASSAY_STRICT}> PEERS_FOLDER="${PROJECT_SOURCE_DIR}/build/peers/lib")
