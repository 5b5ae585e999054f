find_package(GTest REQUIRED)
include(GoogleTest)

set(ASSAY_TEST_PLUGIN_FOLDER "${PROJECT_BINARY_DIR}/tests/plugins/loaded")

file(CONFIGURE OUTPUT headers.cpp CONTENT "")
add_executable(test_headers EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/headers.cpp")
target_link_libraries(test_headers PRIVATE assay_common GTest::gmock GTest::gtest GTest::gtest_main)
target_compile_options(test_headers PRIVATE -O0)
target_precompile_headers(test_headers PRIVATE ${ASSAY_COMMON_HEADERS} <gmock/gmock.h>)

# assay_add_test(NAME [ONE_PROCESS] SOURCES file... [LIBRARIES target...] [PLUGINS name...])
#
# One GoogleTest program, NAME_test, built after the plugins that it loads. Each of its tests runs
# in a process of its own, with the label NAME and a compile cache inside the build folder. With
# ONE_PROCESS they run together as one test, so that they can share what is slow to start.
function(assay_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ONE_PROCESS" "" "SOURCES;LIBRARIES;PLUGINS")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE
    assay_common GTest::gmock GTest::gtest GTest::gtest_main ${arg_LIBRARIES})
  target_compile_options(${name}_test PRIVATE -O0)
  target_precompile_headers(${name}_test REUSE_FROM test_headers)
  foreach(plugin IN LISTS arg_PLUGINS)
    add_dependencies(${name}_test ${plugin}_plugin)
  endforeach()
  set(properties LABELS ${name} TIMEOUT 600
    ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache")
  if(arg_ONE_PROCESS)
    add_test(NAME ${name} COMMAND ${name}_test)
    set_tests_properties(${name} PROPERTIES ${properties})
  else()
    gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
      PROPERTIES ${properties})
  endif()
endfunction()

# assay_add_pytest(NAME path...)
#
# One test, NAME, that runs pytest on the files or folders. It is one process, so PyTorch is imported
# once. `import assay` finds the checkout's package, which runs this build's program.
function(assay_add_pytest name)
  set(programs "${PROJECT_SOURCE_DIR}/build/venv/bin")
  add_test(NAME ${name} COMMAND "${programs}/python" -m pytest ${ARGN}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set(environment
    "ASSAY_LOCK_SCOPE=set:${PROJECT_BINARY_DIR}/${name}"
    "ASSAY_PROGRAM=set:${PROJECT_BINARY_DIR}/bin/assay"
    "ASSAY_PYTHON=set:${programs}/python"
    "PATH=path_list_prepend:${programs}"
    "PYTHONPATH=set:${PROJECT_SOURCE_DIR}/python"
    # Without saved bytecode, each import of PyTorch takes five times as long.
    "PYTHONDONTWRITEBYTECODE=unset:"
    "XDG_CACHE_HOME=set:${PROJECT_BINARY_DIR}/tests/cache")
  set_tests_properties(${name} PROPERTIES LABELS "${name};python" TIMEOUT 900 ENVIRONMENT_MODIFICATION "${environment}")
endfunction()

assay_add_folders(*)
assay_add_folders(plugins/*/*)
