cmake_minimum_required(VERSION 3.25)

# A project that takes this one in, as by FetchContent, gets the SDK and nothing else.
if(NOT CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  add_subdirectory(sdk)
  return()
endif()

project(assay VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "A benchmark framework for compute devices")

option(ASSAY_TESTS "Build the tests and the benchmarks" OFF)
option(ASSAY_STRICT "Make errors of warnings, and of optional parts that cannot be built" OFF)
option(ASSAY_FUZZERS "Build the fuzzers among the tests; see the preset fuzz" OFF)
set(ASSAY_SANITIZE "" CACHE STRING "The sanitizers to build with, as -fsanitize takes them")

include(cmake/Compiler.cmake)
include(cmake/Parts.cmake)

# The build folder is laid out as an installation is, so that the program works from there.
set(ASSAY_PLUGIN_FOLDER "${PROJECT_BINARY_DIR}/lib/assay/plugins")
set(ASSAY_DATA_FOLDER "${PROJECT_BINARY_DIR}/share/assay")

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)

add_subdirectory(sdk)
add_subdirectory(common)
add_subdirectory(host)
add_subdirectory(schemas)
add_subdirectory(plugins)
include(cmake/Install.cmake)

if(ASSAY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
