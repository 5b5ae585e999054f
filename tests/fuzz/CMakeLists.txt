set(targets suite expression journal protocol)
list(TRANSFORM targets APPEND .cpp OUTPUT_VARIABLE checks)
add_compile_definitions(SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")

if(NOT ASSAY_FUZZERS)
  assay_add_test(property SOURCES property_test.cpp ${checks} LIBRARIES assay_host)
  # Compiled, so that it is linted and does not rot.
  add_library(fuzz_entry OBJECT entry.cpp)
  target_link_libraries(fuzz_entry PRIVATE assay_host)
  target_compile_definitions(fuzz_entry PRIVATE FUZZED=suite)
  return()
endif()

add_library(fuzzed STATIC ${checks})
target_link_libraries(fuzzed PUBLIC assay_host)

add_custom_target(fuzzers)
foreach(target IN LISTS targets)
  add_executable(fuzz_${target} entry.cpp)
  target_compile_definitions(fuzz_${target} PRIVATE FUZZED=${target})
  target_link_libraries(fuzz_${target} PRIVATE fuzzed -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${target})
endforeach()
