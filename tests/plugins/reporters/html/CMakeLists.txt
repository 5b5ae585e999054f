if(NOT TARGET html_plugin)
  return()
endif()

find_program(ASSAY_CHROMIUM NAMES chromium chromium-browser google-chrome)
execute_process(COMMAND "${ASSAY_CHROMIUM}" --version OUTPUT_VARIABLE version ERROR_QUIET)
# A snap has a /tmp of its own, so it would not find the tests' pages.
if(version MATCHES "^(Chromium|Google Chrome)" AND NOT version MATCHES "snap")
  set(has_browser TRUE)
endif()
assay_needs(has_browser "Chromium, and not as a snap")
find_program(ASSAY_PDFTOHTML pdftohtml)
assay_needs(ASSAY_PDFTOHTML "Poppler's tools (poppler-utils)")

add_library(test_browser STATIC browser.cpp made_up.cpp)
target_link_libraries(test_browser PUBLIC test_program fmt::fmt)
target_compile_definitions(test_browser PRIVATE CHROMIUM="${ASSAY_CHROMIUM}")
target_compile_options(test_browser PRIVATE -O0)
add_dependencies(test_browser html_plugin)

assay_add_test(html ONE_PROCESS
  SOURCES evidence_test.cpp history_test.cpp html_test.cpp links_test.cpp navigation_test.cpp phone_test.cpp
    print_test.cpp
  LIBRARIES test_browser
  PLUGINS cpu json tuned vector_add bandwidth peak misbehaving toy)
target_compile_definitions(html_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/../bundled")

add_executable(html_cost "${PROJECT_SOURCE_DIR}/tests/benchmarks/html/html_cost.cpp")
target_link_libraries(html_cost PRIVATE test_browser)
target_compile_options(html_cost PRIVATE -O0)
set_target_properties(html_cost PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/benchmarks/programs")
