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

# Only the readers' layers, as all of the host would take three times as long to build.
set(host "${PROJECT_SOURCE_DIR}/host")
file(GLOB readers ${host}/system/*.cpp ${host}/measure/*.cpp ${host}/results/*.cpp
  ${host}/suite/*.cpp ${host}/analysis/*.cpp ${host}/abi/schema.cpp ${host}/worker/protocol.cpp
  ${host}/run/folder.cpp ${host}/report/saved_run.cpp ${host}/report/google_benchmark.cpp)
add_library(fuzzed STATIC ${readers} ${checks})
target_include_directories(fuzzed PUBLIC "${PROJECT_SOURCE_DIR}")
target_compile_definitions(fuzzed PRIVATE $<TARGET_PROPERTY:assay_host,COMPILE_DEFINITIONS>)
get_target_property(libraries assay_host LINK_LIBRARIES)
target_link_libraries(fuzzed PUBLIC ${libraries})

add_custom_target(fuzzers)
foreach(target IN LISTS targets)
  add_executable(fuzz_${target} entry.cpp)
  target_compile_definitions(fuzz_${target} PRIVATE FUZZED=${target})
  target_link_libraries(fuzz_${target} PRIVATE fuzzed -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${target})
endforeach()
